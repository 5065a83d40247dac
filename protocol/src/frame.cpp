#include <algorithm>

#include <orrery/protocol/error.hpp>
#include <orrery/protocol/frame.hpp>

namespace orrery::protocol {

void check_length(std::size_t length, std::size_t limit) {
  if (length > limit) {
    throw ProtocolError("a frame of " + std::to_string(length) + " bytes is over the limit of " +
                            std::to_string(limit),
                        Reason::too_large);
  }
}

Frame make_frame(Bytes payload) {
  Frame frame;
  append_frame(payload, frame);
  return frame;
}

void append_frame(Bytes payload, std::vector<std::byte>& bytes) {
  check_length(payload.size(), max_server_payload);
  const std::size_t start = bytes.size();
  bytes.resize(start + frame_prefix_bytes + payload.size());
  for (unsigned index = 0; index < frame_prefix_bytes; ++index) {
    bytes[start + index] = static_cast<std::byte>(payload.size() >> (8 * index));
  }
  std::ranges::copy(payload, bytes.data() + start + frame_prefix_bytes);
}

std::optional<Bytes> FrameReader::read_in_place(Bytes& input) const {
  if (inside_frame() || input.size() < frame_prefix_bytes) {
    return std::nullopt;
  }
  std::size_t length = 0;
  for (unsigned index = 0; index < frame_prefix_bytes; ++index) {
    length |= std::to_integer<std::size_t>(input[index]) << (8 * index);
  }
  check_length(length, max_payload_);
  const Bytes rest = input.subspan(frame_prefix_bytes);
  if (length > rest.size()) {
    return std::nullopt;
  }
  input = rest.subspan(length);
  return rest.first(length);
}

bool FrameReader::read(Bytes& input) {
  if (length_bytes_ == 0) {
    length_ = 0;
    payload_.clear();
  }
  for (; length_bytes_ < frame_prefix_bytes; ++length_bytes_) {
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
