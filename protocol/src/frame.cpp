#include <algorithm>

#include <orrery/protocol/error.hpp>
#include <orrery/protocol/frame.hpp>

namespace orrery::protocol {
namespace {

constexpr unsigned prefix_size = 4;

}  // namespace

void check_length(std::size_t length, std::size_t limit) {
  if (length > limit) {
    throw ProtocolError("a frame of " + std::to_string(length) + " bytes is over the limit of " +
                            std::to_string(limit),
                        Reason::too_large);
  }
}

Frame make_frame(Bytes payload) {
  check_length(payload.size(), max_server_payload);
  Frame frame(prefix_size + payload.size());
  for (unsigned index = 0; index < prefix_size; ++index) {
    frame[index] = static_cast<std::byte>(payload.size() >> (8 * index));
  }
  std::ranges::copy(payload, frame.begin() + prefix_size);
  return frame;
}

bool FrameReader::read(Bytes& input) {
  if (length_bytes_ == 0) {
    length_ = 0;
    payload_.clear();
  }
  for (; length_bytes_ < prefix_size; ++length_bytes_) {
    if (input.empty()) {
      return false;
    }
    length_ |= std::to_integer<std::size_t>(input.front()) << (8 * length_bytes_);
    input = input.subspan(1);
  }
  check_length(length_, max_payload_);
  const Bytes part = input.first(std::min(input.size(), length_ - payload_.size()));
  payload_.insert(payload_.end(), part.begin(), part.end());
  input = input.subspan(part.size());
  if (payload_.size() < length_) {
    return false;
  }
  length_bytes_ = 0;
  return true;
}

}  // namespace orrery::protocol
