#include "spatial/transform_update.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <orrery/ecs/transform.hpp>

namespace orrery::detail {
namespace {

constexpr std::array transform_inputs{built_in::position, built_in::rotation, built_in::scale,
                                      built_in::parent, built_in::local_to_world};

/// A column that may be missing, in which case every row has the default.
template <class T>
class OptionalColumn {
 public:
  OptionalColumn(Chunk& chunk, ComponentId component)
      : values_(reinterpret_cast<const T*>(Location{&chunk, 0}.find(component))),
        step_(values_ != nullptr ? 1 : 0) {
    values_ = values_ != nullptr ? values_ : &default_value_of<T>;
  }
  const T& operator[](std::size_t row) const { return values_[row * step_]; }

 private:
  const T* values_;
  std::size_t step_;
};

LocalToWorld from_columns(const Vec3& x, const Vec3& y, const Vec3& z, const Vec3& origin) {
  return {{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, origin.x, origin.y, origin.z, 1}};
}

LocalToWorld compose(const Vec3& position, const Quat& q, const Scale& scale) {
  const float xx = 2 * q.x * q.x;
  const float yy = 2 * q.y * q.y;
  const float zz = 2 * q.z * q.z;
  const float xy = 2 * q.x * q.y;
  const float xz = 2 * q.x * q.z;
  const float yz = 2 * q.y * q.z;
  const float wx = 2 * q.w * q.x;
  const float wy = 2 * q.w * q.y;
  const float wz = 2 * q.w * q.z;
  return from_columns(Vec3{1 - yy - zz, xy + wz, xz - wy} * scale.x,
                      Vec3{xy - wz, 1 - xx - zz, yz + wx} * scale.y,
                      Vec3{xz + wy, yz - wx, 1 - xx - yy} * scale.z, position);
}

// Recomputes rows whose parents are up to date. If `moved` is given, it gets a flag for each row.
void update_rows(const EntityTable& entities, const Rows& rows, std::uint8_t* moved) {
  const OptionalColumn<Position> positions(*rows.chunk, built_in::position);
  const OptionalColumn<Rotation> rotations(*rows.chunk, built_in::rotation);
  const OptionalColumn<Scale> scales(*rows.chunk, built_in::scale);
  const OptionalColumn<Parent> parents(*rows.chunk, built_in::parent);
  const ColumnCursor<LocalToWorld> matrices(*rows.chunk, built_in::local_to_world);
  Entity parent;
  LocalToWorld above;
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    LocalToWorld matrix = compose(positions[row], rotations[row], scales[row]);
    if (parents[row].entity != parent) {
      parent = parents[row].entity;
      above = load<LocalToWorld>(entities.locate(parent).find(built_in::local_to_world));
    }
    if (parent) {
      matrix = from_columns(above.direction(matrix.column(0)), above.direction(matrix.column(1)),
                            above.direction(matrix.column(2)), above.point(matrix.position()));
    }
    if (moved != nullptr) {
      // By bits, as NaN differs from itself, and -0 does not differ from 0.
      using Bits = std::array<std::uint32_t, 16>;
      *moved++ = std::bit_cast<Bits>(matrix) != std::bit_cast<Bits>(matrices(row)) ? 1 : 0;
    }
    matrices(row) = matrix;
  }
}

bool inputs_written(Chunk& chunk, std::uint32_t row, std::uint64_t since) {
  return std::ranges::any_of(transform_inputs, [&](ComponentId component) {
    const std::uint16_t column = chunk.archetype->column_of(component);
    return column != no_column && chunk.versions(column, row).any > since;
  });
}

}  // namespace

TransformUpdate::TransformUpdate(Storage& storage, JobPool& pool)
    : storage_(&storage),
      pool_(&pool),
      all_(storage, {.has = {built_in::local_to_world},
                     .including = {built_in::prefab, built_in::disabled}}) {}

void TransformUpdate::run(std::uint64_t& version) {
  storage_->safety().check(component_type<LocalToWorld>, true);
  since_ = version;
  version_ = storage_->next_version();

  find_pieces(false, false);
  update_pieces();
  find_pieces(false, true);
  update_pieces();

  find_pieces(true, true);
  for (const Piece& piece : pieces_) {
    for (std::uint32_t row = piece.rows.begin; row < piece.rows.end; ++row) {
      settle(piece.rows.chunk->entities[row]);
    }
  }
  while (!moved_.empty()) {
    const Entity parent = moved_.back();
    moved_.pop_back();
    pass_down(parent);
  }

  find_pieces(true, false);
  update_pieces();
  version = version_;
}

void TransformUpdate::find_pieces(bool with_parent, bool with_children) {
  constexpr std::uint32_t most_rows = 16 * block_rows;
  pieces_.clear();
  std::size_t flags = 0;
  for (const Archetype* archetype : all_.refresh()) {
    if (archetype->has(built_in::parent) != with_parent ||
        archetype->has(built_in::child) != with_children) {
      continue;
    }
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; row < chunk->count; row += block_rows) {
        if (!inputs_written(*chunk, row, since_)) {
          continue;
        }
        const std::uint32_t end = std::min(row + block_rows, chunk->count);
        if (pieces_.empty() || pieces_.back().rows.chunk != chunk.get() ||
            pieces_.back().rows.end != row || row - pieces_.back().rows.begin >= most_rows) {
          pieces_.push_back({{chunk.get(), row, row}, flags});
        }
        pieces_.back().rows.end = end;
        flags += end - row;
      }
    }
    // How many are written varies, and a steady tick must not allocate.
    pieces_.reserve(std::bit_ceil(pieces_.size() + (archetype->size() / block_rows)));
  }
  moved_flags_.resize(with_children ? flags : 0);
}

void TransformUpdate::update_pieces() {
  pool_->parallel_for(pieces_.size(), [this](std::size_t index, unsigned /*lane*/) {
    const Piece& piece = pieces_[index];
    update_rows(storage_->entities(), piece.rows,
                moved_flags_.empty() ? nullptr : &moved_flags_[piece.first_flag]);
    piece.rows.mark_written(built_in::local_to_world, version_);
  });
  if (moved_flags_.empty()) {
    return;
  }
  for (const auto& [rows, first_flag] : pieces_) {
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      if (moved_flags_[first_flag + row - rows.begin] != 0) {
        moved_.push_back(rows.chunk->entities[row]);
      }
    }
  }
}

// An ancestor may be waiting too, and working it out later would mean working this out again.
void TransformUpdate::settle(Entity entity) {
  settled_.resize(storage_->entities().indices());
  while (settled_[entity.index()] != version_) {
    const std::byte* parent = storage_->entities().locate(entity).find(built_in::parent);
    if (parent == nullptr) {
      break;
    }
    path_.push_back(entity);
    entity = load<Entity>(parent);
  }
  for (; !path_.empty(); path_.pop_back()) {
    settle_one(path_.back());
  }
}

void TransformUpdate::settle_one(Entity entity) {
  const Location where = storage_->entities().locate(entity);
  const Rows rows{where.chunk, where.row, where.row + 1};
  std::uint8_t moved = 0;
  update_rows(storage_->entities(), rows, &moved);
  settled_[entity.index()] = version_;
  if (moved != 0) {
    rows.mark_written(built_in::local_to_world, version_);
    moved_.push_back(entity);
  }
}

void TransformUpdate::pass_down(Entity parent) {
  const Elements children = storage_->entities().locate(parent).elements(built_in::child);
  for (const Child& child : std::span(reinterpret_cast<Child*>(children.bytes), children.count)) {
    const Location where = storage_->entities().locate(child.entity);
    if (where.has(built_in::child)) {
      settle(child.entity);
    } else {
      Rows{where.chunk, where.row, where.row + 1}.mark_written(built_in::local_to_world, version_);
    }
  }
}

}  // namespace orrery::detail
