#include <cstring>

#include <orrery/ecs/byte_stream.hpp>

#include "storage/packed_scalar.hpp"

namespace orrery {
namespace {

template <class Visitor>
void each_scalar(const FieldType& type, std::size_t offset, const Visitor& visit) {
  if (type.kind == FieldKind::structure) {
    for (const Field& field : type.fields) {
      each_scalar(*field.type, offset + field.offset, visit);
    }
  } else if (type.kind == FieldKind::array) {
    for (std::size_t element = 0; element < type.size; element += type.element->size) {
      each_scalar(*type.element, offset + element, visit);
    }
  } else {
    visit(type, offset);
  }
}

[[noreturn]] void refuse_short_stream() {
  throw Error("it reads more than was saved: raise its version, and read the old one as it was");
}

}  // namespace

void ByteWriter::write_field(const FieldType& type, const std::byte* value) {
  each_scalar(type, 0, [&](const FieldType& scalar, std::size_t offset) {
    detail::pack_scalar(scalar, value + offset, *out_);
  });
}

std::string_view ByteReader::take(std::size_t size) {
  if (size > in_.size()) {
    refuse_short_stream();
  }
  return std::exchange(in_, in_.substr(size)).substr(0, size);
}

std::size_t ByteReader::read_count() {
  std::uint64_t count = 0;
  read(count);
  if (count > in_.size()) {
    refuse_short_stream();
  }
  return count;
}

void ByteReader::read_field(const FieldType& type, std::byte* value) {
  each_scalar(type, 0, [&](const FieldType& scalar, std::size_t offset) {
    const std::string_view bytes = take(scalar.size);
    if (scalar.kind == FieldKind::boolean && bytes.front() != 0 && bytes.front() != 1) {
      throw Error("what was saved there is no bool");
    }
    std::memcpy(value + offset, bytes.data(), scalar.size);
  });
}

}  // namespace orrery
