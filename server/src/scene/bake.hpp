// Turns a scene's files into blueprints, and finds every mistake that can be found without a world.
#pragma once

#include <vector>

#include "scene/blueprint.hpp"
#include "scene/vocabulary.hpp"

namespace orrery::server {

class SceneFile;

/// The scene's own is the first, and the rest go by SubScene::number. Throws InputError.
std::vector<Blueprint> bake(const SceneFile& file, const Vocabulary& vocabulary);

}  // namespace orrery::server
