// The `transfer` functions are the format. To change one, raise `save_format`, and keep the old way
// for files that have the old number.
#include "persistence/journal_file.hpp"

#include <fmt/format.h>

#include "persistence/blocks.hpp"

// NOLINTBEGIN(misc-use-anonymous-namespace): Archive finds these in their arguments' namespaces.
namespace orrery::protocol {

using server::Archive;

static void transfer(Archive& archive, Enumerator& enumerator) {
  archive(enumerator.name, enumerator.value);
}

static void transfer(Archive& archive, FieldSchema& field) {
  archive(field.name, field.kind, field.enumerators);
}

static void transfer(Archive& archive, StructSchema& schema) {
  archive(schema.name, schema.use, schema.fields);
}

static void transfer(Archive& archive, Value& value) {
  archive(value.type, value.words);
  archive.planes(value.data, 1);
}

}  // namespace orrery::protocol

namespace orrery::server {

static void transfer(Archive& archive, Entry& entry) {
  archive(entry.kind, entry.who, entry.sequence, entry.seen, entry.name, entry.text, entry.values);
  if (entry.kind == Entry::Kind::delay) {
    archive(entry.delay.fractions, entry.delay.allowed_ticks, entry.delay.ticks_per_snapshot);
  } else if (entry.kind == Entry::Kind::arrive || entry.kind == Entry::Kind::depart) {
    archive(entry.lease.holder, entry.lease.fence, entry.lease.origin, entry.lease.parcels);
  } else if (entry.kind == Entry::Kind::confirm) {
    archive(entry.lost);
  }
}

static void transfer(Archive& archive, SegmentHeader& header) {
  archive(header.identity, header.start.serial, header.start.tick, header.follows.serial,
          header.follows.bytes, header.logic, header.structs);
}

static void transfer(Archive& archive, RecordedHash& recorded) {
  archive(recorded.tick, recorded.hash);
}

static void transfer(Archive& archive, Group& group) {
  archive(group.reached, group.hashes, group.entries);
}
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

constexpr std::string_view journal_kind = "Orrery journal";

template <class T>
std::string block_of(const T& value, std::uint64_t offset) {
  std::string payload;
  Archive::writing(payload).write(value);
  return make_block(payload, offset);
}

}  // namespace

void encode_entry(std::uint64_t tick, const Entry& entry, std::string& out) {
  Archive::writing(out).write(tick, entry);
}

std::string encode_segment_header(const SegmentHeader& header) {
  const std::string first = make_first_block(journal_kind);
  return first + block_of(header, first.size());
}

std::string encode_group(const Group& group, std::uint64_t offset) {
  return block_of(group, offset);
}

Segment::Segment(Disk& disk, SavePoint point) {
  const std::string file = disk.read(point.journal());
  try {
    parse(file, point);
  } catch (const Damaged& error) {
    throw std::runtime_error(
        fmt::format("{}/{} is damaged: {}", disk.path(), point.journal(), error.what()));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}/{}: {}", disk.path(), point.journal(), error.what()));
  }
  unread_ = Archive::reading(entries_);
}

// A group is synced before the next is written, so a crash can tear only the last.
void Segment::parse(std::string_view file, SavePoint point) {
  FileBlocks blocks(file, journal_kind);
  Archive::reading(blocks.expect_next())(header_);
  if (header_.start != point) {
    throw Damaged("it was written as " + header_.start.journal());
  }
  reached_ = point.tick;
  while (const std::optional<std::string_view> payload = blocks.next()) {
    Group group;
    Archive reader = Archive::reading(*payload);
    reader(group);
    reached_ = group.reached;
    for (const auto& [tick, hash] : group.hashes) {
      hashes_[tick] = hash;
    }
    entries_ += group.entries;
  }
  if (blocks.more_follows()) {
    throw Damaged(fmt::format("the group at byte {}, after tick {}, is bad, and is not the last",
                              blocks.offset(), reached_));
  }
  whole_bytes_ = blocks.offset();
  torn_bytes_ = file.size() - whole_bytes_;
}

std::optional<TimedEntry> Segment::next_entry() {
  if (unread_.at_end()) {
    return std::nullopt;
  }
  TimedEntry timed;
  unread_(timed.tick, timed.entry);
  return timed;
}

}  // namespace orrery::server
