#include "scene/component_reader.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/spelling.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t max_written_buffer_bytes = std::size_t{64} << 20;

struct ValueReader {
  /// A field's range also holds for whatever is nested in it.
  struct Range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
  };

  const Document& document;
  const Referents& referents;

  void read(const toml::node& node, const std::string& path, const FieldType& type, Range range,
            std::byte* bytes) const {
    if (type.kind == FieldKind::structure) {
      read_struct(node, path, type.fields, range, bytes);
    } else if (type.kind == FieldKind::array) {
      const toml::array& items = exactly(type.size / type.element->size, node, path);
      for (std::size_t index = 0; index < items.size(); ++index) {
        read(items[index], indexed(path, index), *type.element, range,
             bytes + (index * type.element->size));
      }
    } else if (type.kind == FieldKind::text) {
      read_text(node, path, {bytes, type.size});
      if (type.asset != nullptr) {
        check_asset(node, path, *type.asset);
      }
    } else {
      detail::visit_kind(type.kind, [&]<class T>(T /*zero*/) {
        const T value = read_scalar<T>(node, path, type, range);
        std::memcpy(bytes, &value, sizeof value);
      });
    }
  }

  // A table of some of the fields, or an array of all of them.
  void read_struct(const toml::node& node, const std::string& path, std::span<const Field> fields,
                   Range range, std::byte* bytes) const {
    const toml::array* all = node.is_array() ? &exactly(fields.size(), node, path) : nullptr;
    if (all == nullptr) {
      document.allow_only(document.table(node, path), path + " field",
                          names_of(fields, &Field::name));
    }
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const Field& field = fields[index];
      if (const toml::node* given =
              all != nullptr ? all->get(index) : node.as_table()->get(field.name)) {
        read(*given, path + "." + std::string(field.name), *field.type,
             {std::max(range.low, field.minimum), std::min(range.high, field.maximum)},
             bytes + field.offset);
      }
    }
  }

  void read_text(const toml::node& node, const std::string& path, std::span<std::byte> room) const {
    const std::string text = document.text(node, path);
    if (text.size() > room.size() || text.find('\0') != std::string::npos) {
      document.fail(node.source(), path + " may have at most " + std::to_string(room.size()) +
                                       " bytes, none of them zero, and this has " +
                                       std::to_string(text.size()));
    }
    std::ranges::fill(room, std::byte{});
    std::ranges::copy(std::as_bytes(std::span(text)), room.begin());
  }

  void check_asset(const toml::node& node, const std::string& path,
                   const detail::AssetKind& kind) const {
    const std::string name = document.text(node, path);
    if (name.empty()) {
      return;
    }
    if (!referents.assets->has(name)) {
      document.fail(node.source(),
                    path + ": " + unknown_name("asset", name, referents.assets->names()));
    }
    try {
      std::ignore = referents.assets->get(kind, name);
    } catch (const Error& error) {
      document.fail(node.source(), path + ' ' + error.what());
    }
  }

  template <class T>
  [[nodiscard]] T read_scalar(const toml::node& node, const std::string& path,
                              const FieldType& type, Range range) const {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_same_v<T, Entity>) {
      return document.text(node, path).empty() ? Entity{} : referents.find_entity(node, path);
    } else if constexpr (std::is_same_v<T, bool>) {
      return document.boolean(node, path);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(document.number(node, path,
                                            std::max<double>(range.low, Limits::lowest()),
                                            std::min<double>(range.high, Limits::max())));
    } else {
      if (!type.enumerators.empty()) {
        return static_cast<T>(read_enumerator(node, path, type.enumerators));
      }
      // TOML has no integers past the signed range.
      const auto most = static_cast<std::int64_t>(
          std::min<std::uint64_t>(Limits::max(), std::numeric_limits<std::int64_t>::max()));
      const double low = std::max(std::ceil(range.low), static_cast<double>(Limits::lowest()));
      return static_cast<T>(document.integer(node, path, static_cast<std::int64_t>(low),
                                             range.high < static_cast<double>(most)
                                                 ? static_cast<std::int64_t>(std::floor(range.high))
                                                 : most));
    }
  }

  [[nodiscard]] std::int64_t read_enumerator(const toml::node& node, const std::string& path,
                                             std::span<const Enumerator> enumerators) const {
    const std::string name = document.text(node, path);
    const auto found = std::ranges::find(enumerators, name, &Enumerator::name);
    if (found == enumerators.end()) {
      document.fail(node.source(),
                    unknown_name(path, name, names_of(enumerators, &Enumerator::name)));
    }
    return found->value;
  }

  [[nodiscard]] const toml::array& exactly(std::size_t count, const toml::node& node,
                                           const std::string& path) const {
    const toml::array& items = document.array(node, path);
    if (items.size() != count) {
      document.fail(node.source(), path + " must have " + std::to_string(count) + " values, not " +
                                       std::to_string(items.size()));
    }
    return items;
  }

  static std::string indexed(const std::string& path, std::size_t index) {
    return path + '[' + std::to_string(index) + ']';
  }
};

}  // namespace

std::vector<std::byte> default_bytes(const ComponentType& type) {
  const auto* first = static_cast<const std::byte*>(type.default_value);
  return {first, first + (type.buffer ? 0 : type.size)};
}

void read_component(const Document& document, const toml::node& node, const ComponentType& type,
                    const Referents& referents, std::vector<std::byte>& bytes) {
  const ValueReader reader{document, referents};
  const std::string name(type.name);
  if (!type.buffer) {
    reader.read_struct(node, name, type.fields, {}, bytes.data());
    return;
  }
  const toml::array& elements = document.array(node, "the buffer " + name);
  if (elements.size() > max_written_buffer_bytes / type.size) {
    document.fail(node.source(), "a buffer in a scene may hold at most " +
                                     std::to_string(max_written_buffer_bytes >> 20) + " MiB");
  }
  bytes.resize(elements.size() * type.size);
  for (std::size_t index = 0; index < elements.size(); ++index) {
    std::byte* element = bytes.data() + (index * type.size);
    std::memcpy(element, type.default_value, type.size);
    reader.read_struct(elements[index], ValueReader::indexed(name, index), type.fields, {},
                       element);
  }
}

}  // namespace orrery::server
