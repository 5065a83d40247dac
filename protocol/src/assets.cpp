#include <array>
#include <stdexcept>

#include <openssl/evp.h>

#include "asset_tables.hpp"

namespace orrery::protocol {

flatbuffers::Offset<wire::PublicAsset> put_asset(Builder& builder, const Welcome::Asset& asset) {
  const auto name = put_name(builder, asset.name);
  const auto sha256 = put_name(builder, asset.sha256);
  const auto sub_scene = put_text(builder, asset.sub_scene);
  return wire::CreatePublicAsset(builder, name, sha256, asset.size, sub_scene);
}

Welcome::Asset get_asset(const wire::PublicAsset& table) {
  return {get_text(table.name()), get_text(table.sha256(), asset_hash_digits), table.size(),
          get_text(table.sub_scene())};
}

Frame encode(const FetchAsset& message) {
  Builder builder;
  return client_frame(builder, wire::CreateFetchAsset(builder, put_name(builder, message.sha256),
                                                      message.offset, message.length));
}

FetchAsset get_fetch(const wire::FetchAsset& table) {
  check_limit(table.length(), max_fetch_bytes, "bytes of an asset in one request");
  return {get_text(table.sha256(), asset_hash_digits), table.offset(), table.length()};
}

Frame encode(const AssetPiece& message) {
  constexpr std::size_t rest_of_message = 256;
  Builder builder(message.bytes.size() + rest_of_message);
  const auto sha256 = put_name(builder, message.sha256);
  const auto bytes =
      message.bytes.empty()
          ? 0
          : builder.CreateVector(reinterpret_cast<const std::uint8_t*>(message.bytes.data()),
                                 message.bytes.size());
  return server_frame(builder, wire::CreateAssetPiece(builder, sha256, message.unknown,
                                                      message.offset, bytes, message.last));
}

AssetPiece get_piece(const wire::AssetPiece& table) {
  check_limit(size_of(table.bytes()), max_fetch_bytes, "bytes in a piece of an asset");
  AssetPiece piece{get_text(table.sha256(), asset_hash_digits),
                   table.unknown(),
                   table.offset(),
                   {},
                   table.last()};
  if (const auto* given = table.bytes()) {
    const Bytes bytes = std::as_bytes(std::span(given->data(), given->size()));
    piece.bytes.assign(bytes.begin(), bytes.end());
  }
  return piece;
}

std::string asset_hash(Bytes bytes) {
  std::array<unsigned char, asset_hash_digits / 2> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  }
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned byte : digest) {
    text += digits[byte >> 4U];
    text += digits[byte & 15U];
  }
  return text;
}

}  // namespace orrery::protocol
