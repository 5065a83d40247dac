// The benchmarks. A quick run is too small to say anything of speed, and only checks the results.
#pragma once

namespace orrery::bench {

void churn(bool quick);
void rotation(bool quick);
void iteration(bool quick);
void heroes(bool quick);

}  // namespace orrery::bench
