// The benchmarks. Each is one word of `./dev bench`.
#pragma once

#include "report.hpp"

namespace orrery::bench {

void iteration(Report& report);

void heroes(Report& report);
void rotation(Report& report);
void churn(Report& report);

void checkpoint(Report& report);
void replication(Report& report);
void one_more_client(Report& report);
void capacity(Report& report);

}  // namespace orrery::bench
