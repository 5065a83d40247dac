// The server program.
#include "shooter.hpp"

int main(int argc, char** argv) { return orrery::server_main(argc, argv, shooter::application()); }
