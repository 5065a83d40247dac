# A project of a user's, which builds its predictor and a C++ client with the package for Windows.
cmake_minimum_required(VERSION 3.25)
project(yard CXX)
find_package(orrery REQUIRED)

orrery_add_predictor(yard INSTALL yard::install_predicted FILES ../../prediction/yard_predicted.cpp)

add_executable(follower ../../languages/follower.cpp)
target_link_libraries(follower PRIVATE orrery::client)
