// The benchmarks. Each is one word of `./dev bench`.
#pragma once

#include "report.hpp"

namespace orrery::bench {

void iteration(Report& report);
void creation(Report& report);
void destruction(Report& report);
void add_and_remove(Report& report);
void get_by_id(Report& report);
void storage_size(Report& report);
void compile_time(Report& report);
void elementary_functions(Report& report);

void heroes(Report& report);
void rotation(Report& report);
void churn(Report& report);
void turning_system(Report& report);
void threads(Report& report);
void nearest(Report& report);
void ladder(Report& report);
void growth(Report& report);
void tenfold(Report& report);

void pyramid(Report& report);
void pile(Report& report);
void queries(Report& report);
void characters(Report& report);
void sleeping(Report& report);
void more_bodies(Report& report);

void paths(Report& report);
void agents(Report& report);
void crowd(Report& report);

void netcode(Report& report);
void datagrams(Report& report);
void datagram_cost(Report& report);

void checkpoint(Report& report);
void replication(Report& report);
void one_more_client(Report& report);
void idle(Report& report);
void jitter(Report& report);
void serving(Report& report);
void scaling(Report& report);
void capacity(Report& report);

void room_cost(Report& report);
void room_capacity(Report& report);
void slow_neighbours(Report& report);
void saved_rooms(Report& report);

}  // namespace orrery::bench
