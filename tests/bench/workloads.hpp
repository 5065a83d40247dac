// The benchmarks. A quick run is too small to say anything of speed, and only checks the results.
#pragma once

namespace orrery::bench {

void checkpoint(bool quick);
void churn(bool quick);
void rotation(bool quick);
void iteration(bool quick);
void heroes(bool quick);
void replication(bool quick);
void one_more_client(bool quick);
void capacity(bool quick);

}  // namespace orrery::bench
