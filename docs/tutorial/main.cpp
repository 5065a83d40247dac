// The server program.
#include "game.hpp"

int main(int argc, char** argv) { return orrery::server_main(argc, argv, game::application()); }
