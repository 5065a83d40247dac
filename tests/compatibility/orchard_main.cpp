#include "orchard.hpp"

int main(int argc, char** argv) { return orrery::server_main(argc, argv, orchard::application()); }
