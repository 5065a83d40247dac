"""Python's input clock, against a made-up link. Times are in ticks."""

import math
import random
import unittest

from orrery._internal.input_clock import InputClock
from orrery._internal.messages import Snapshot


class PythonClock(unittest.TestCase):
    def test_each_tick_gets_one_input_just_in_time_at_any_frame_rate(self):
        for frame in 0.3, 1, 2.5:
            draws, clock, arrivals, told = random.Random(1), InputClock(60, 3), {}, 0
            for now in (10 + frame * step for step in range(int(900 / frame))):
                while (tick := told + 3) + 4.5 <= now:
                    leads = [(math.floor(own - at), own) for own, at in arrivals.items()
                             if told < at <= tick]
                    lead, tightest = min(leads, default=(0, 0))
                    clock.add(Snapshot(tick, 0, 0, False, 0, [], 0, False, tightest, lead), now)
                    told = tick
                # The first guess is far too short.
                for own in clock.due(0, now):
                    self.assertEqual(own, max(arrivals, default=own - 1) + 1)
                    arrivals[own] = now + 4.5 + draws.uniform(0, 1.2)
            leads = [own - at for own, at in arrivals.items() if own > 300]
            self.assertGreater(min(leads), 0, frame)
            self.assertLess(max(leads), 5 + frame, frame)
