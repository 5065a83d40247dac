#include "prediction/yard_server.hpp"

int main(int argc, char** argv) { return orrery::server_main(argc, argv, yard::application()); }
