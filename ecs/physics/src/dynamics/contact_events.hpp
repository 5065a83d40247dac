// Works out, at the end of a step, which contacts have begun and ended, and who is in each trigger.
// It looks only at what has moved or changed.
#pragma once

#include "dynamics/step_context.hpp"

namespace orrery::physics::detail {

class ContactEvents {
 public:
  void begin(const StepContext& step);
  /// For the pairs of a mover. Any thread may call it.
  void note_pairs(BodyState& body, unsigned lane);
  /// Once the trees have the movers' new boxes. It leaves the state's lists in order.
  void finish(StepContext& step);

 private:
  struct alignas(64) Lists {
    std::vector<Contact> began;
    std::vector<Contact> ended;
    std::vector<Contact> triggered;
  };

  void update_triggers(StepContext& step);

  /// By thread. They are sorted once they are joined.
  std::vector<Lists> lanes_;
  std::vector<Contact> before_;
};

}  // namespace orrery::physics::detail
