#include <orrery/server/server_main.hpp>

#include "application.hpp"

int main(int argc, char** argv) {
  return orrery::server_main(argc, argv, orrery::simulations::application());
}
