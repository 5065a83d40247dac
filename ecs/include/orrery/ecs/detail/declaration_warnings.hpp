// Mistakes in a declaration that lose data, but that cannot be errors, because programs that have
// them must still build.
#pragma once

#include <string>
#include <vector>

#include <orrery/ecs/component_type.hpp>

namespace orrery::detail {

/// Appends one for the struct, and one for each that is nested in it.
void warn_of_undeclared_members(const ComponentType& type, std::vector<std::string>& warnings);

}  // namespace orrery::detail
