// The parts of assets.hpp that the welcome, and the decoders, need.
#pragma once

#include <orrery/protocol/assets.hpp>
#include <orrery/protocol/welcome.hpp>

#include "tables.hpp"

namespace orrery::protocol {

flatbuffers::Offset<wire::PublicAsset> put_asset(Builder& builder, const Welcome::Asset& asset);
Welcome::Asset get_asset(const wire::PublicAsset& table);
FetchAsset get_fetch(const wire::FetchAsset& table);
AssetPiece get_piece(const wire::AssetPiece& table);

}  // namespace orrery::protocol
