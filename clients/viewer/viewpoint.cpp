#include "viewpoint.hpp"

#include <algorithm>

namespace orrery::viewer {

protocol::View view_for(const Camera& camera, GridSize grid) {
  constexpr double margin_columns = 16;
  return {.x = camera.x,
          .z = camera.z,
          .width = (grid.columns + margin_columns) * camera.metres_per_column,
          .depth = ((grid.rows * Camera::row_height) + margin_columns) * camera.metres_per_column};
}

void Viewpoint::pan(double columns, double rows) {
  follow(0);
  camera_.pan(columns, rows);
}

void Viewpoint::zoom(double factor) {
  aim_ = Aim::nothing;
  camera_.zoom(factor);
}

void Viewpoint::reveal(const client::Replica& replica, std::uint64_t id, GridSize grid) {
  if (std::ranges::none_of(draw_map(replica, camera_, grid, id), &Mark::selected)) {
    centre_on(replica, id, camera_);
  }
}

void Viewpoint::follow(std::uint64_t id) {
  aim_ = Aim::nothing;
  followed_ = id;
}

void Viewpoint::aim(Aim aim) {
  aim_ = aim;
  followed_ = 0;
  asked_.reset();
}

void Viewpoint::update(client::Client& client, GridSize grid) {
  // On a slow link it makes do with what has come.
  constexpr std::chrono::seconds patience{3};
  const bool overdue = Clock::now() - asked_at_ > patience && client.replica().size() != 0;
  if (aim_ != Aim::nothing && asked_ && (client.in_step() || overdue)) {
    take_aim(client.replica(), grid);
  }
  centre_on(client.replica(), followed_, camera_);

  protocol::View view = wanted(client.server().extent, grid);
  // The server moves a view that follows, for as long as its entity lasts.
  if (asked_ && followed_ != 0 && asked_->follow == followed_ && client.replica().find(followed_)) {
    view.x = asked_->x;
    view.z = asked_->z;
  }
  if (view != asked_) {
    client.set_views({view});
    asked_ = view;
    asked_at_ = Clock::now();
  }
}

void Viewpoint::take_aim(const client::Replica& replica, GridSize grid) {
  camera_ = aim_ == Aim::everything ? fit_everything(replica, grid) : first_view(replica, grid);
  const std::vector<Mark> marks = draw_map(replica, camera_, grid);
  const bool empty = std::ranges::all_of(marks, [](const Mark& mark) { return mark.id == 0; });
  aim(aim_ == Aim::middle && empty ? Aim::anything : Aim::nothing);
}

protocol::View Viewpoint::wanted(const protocol::Extent& world, GridSize grid) const {
  constexpr double widest_at_first = 2;
  const Camera middle{(world.min_x + world.max_x) / 2, (world.min_z + world.max_z) / 2,
                      widest_at_first};
  if (aim_ == Aim::middle) {
    return view_for(middle, grid);
  }
  if (aim_ != Aim::nothing) {
    return {.x = middle.x, .z = middle.z};
  }
  protocol::View view = view_for(camera_, grid);
  view.follow = followed_;
  return view;
}

}  // namespace orrery::viewer
