#include "harbour.hpp"

int main(int argc, char** argv) { return orrery::server_main(argc, argv, harbour::application()); }
