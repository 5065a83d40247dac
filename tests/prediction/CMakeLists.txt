orrery_add_predictor(yard INSTALL yard::install_predicted FILES yard_predicted.cpp)
