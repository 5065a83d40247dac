// The shooting range as a server.
#include "rewind/range.hpp"

int main(int argc, char** argv) { return orrery::server_main(argc, argv, range::application()); }
