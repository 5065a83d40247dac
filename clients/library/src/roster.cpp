#include "roster.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace orrery::client::detail {

std::size_t Roster::place_of(std::uint64_t id) const {
  std::size_t place = home_of(id);
  while (entries_[place].id != id && entries_[place].id != 0) {
    place = (place + 1) & (entries_.size() - 1);
  }
  return place;
}

void Roster::add(std::uint64_t id, Record record) {
  if (2 * (size_ + 1) > entries_.size()) {
    grow();
  }
  Entry& entry = entries_[place_of(id)];
  if (entry.id == 0) {
    entry = {id, record};
    ++size_;
  } else {
    rivals_[id].push_back(record);
  }
}

void Roster::remove(std::uint64_t id, Record record) {
  const std::size_t place = place_of(id);
  const auto rivals = rivals_.find(id);
  if (rivals == rivals_.end()) {
    erase(place);
    return;
  }
  std::vector<Record>& others = rivals->second;
  Record& speaker = entries_[place].record;
  (speaker == record ? speaker : *std::ranges::find(others, record)) = others.back();
  others.pop_back();
  if (others.empty()) {
    rivals_.erase(rivals);
  }
}

void Roster::elect(const std::function<void(std::uint64_t)>& changing) {
  const auto rank = [](Record record) {
    const Stream& stream = *record.stream;
    // A copy is as old as what it was made from, however late the removal was heard of.
    const std::uint64_t tick =
        stream.kind == Stream::Kind::departed ? stream.right_at : stream.tick;
    return std::tuple(stream.kind == Stream::Kind::destroyed, tick,
                      stream.kind == Stream::Kind::live);
  };
  for (auto& [id, others] : rivals_) {
    Record& speaker = entries_[place_of(id)].record;
    Record& best = *std::ranges::max_element(others, {}, rank);
    if (rank(best) > rank(speaker)) {
      changing(id);
      std::swap(best, speaker);
    }
  }
}

// Entries that were pushed past the hole move back, so that no search stops short of them.
void Roster::erase(std::size_t place) {
  const std::size_t mask = entries_.size() - 1;
  for (std::size_t next = (place + 1) & mask; entries_[next].id != 0; next = (next + 1) & mask) {
    if (((next - home_of(entries_[next].id)) & mask) >= ((next - place) & mask)) {
      entries_[place] = entries_[next];
      place = next;
    }
  }
  entries_[place] = {};
  --size_;
}

void Roster::grow() {
  const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
  --shift_;
  for (const Entry& entry : old) {
    if (entry.id != 0) {
      entries_[place_of(entry.id)] = entry;
    }
  }
}

}  // namespace orrery::client::detail
