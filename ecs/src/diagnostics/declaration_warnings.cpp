#include <orrery/ecs/detail/declaration_warnings.hpp>

namespace orrery::detail {
namespace {

void warn_within(const std::string& path, const FieldType& type, std::vector<std::string>& out) {
  if (type.undeclared_member) {
    out.push_back(path + " has more members than the " + std::to_string(type.fields.size()) +
                  " that it declares. The others are not saved, hashed or sent: give each a "
                  "field()");
  }
  for (const Field& field : type.fields) {
    warn_within(path + '.' + std::string(field.name), *field.type, out);
  }
  if (type.element != nullptr) {
    warn_within(path + "[]", *type.element, out);
  }
}

}  // namespace

void warn_of_undeclared_members(const ComponentType& type, std::vector<std::string>& warnings) {
  warn_within(
      std::string(type.name),
      {.fields = type.fields, .enumerators = {}, .undeclared_member = type.undeclared_member},
      warnings);
}

}  // namespace orrery::detail
