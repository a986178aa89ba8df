#pragma once

#include <QDialog>
#include <QToolButton>

#include "ui/common/widgets.hpp"
#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

/// While a stage finds two sizes of cells plausible, it has the frame on view outlined at each.
class SizeQuestion : public QDialog {
  Q_OBJECT

 public:
  SizeQuestion(QWidget& window, Document& document, LivePreview& preview, MovieView& view);
  /// The frame that both pictures show, if they are drawn.
  std::optional<int> drawnFrame() const { return drawnFrame_; }

 signals:
  void doubtChanged(bool isInDoubt);

 private:
  struct Doubt {
    std::string stageId;
    /// The one in use, and its rival.
    std::array<double, 2> diameters{};
    auto operator<=>(const Doubt&) const = default;
  };

  std::optional<Doubt> findDoubt() const;
  void refresh();
  void drawIfDue();
  void showPictures(const std::vector<Picture>& pictures);
  void answer(std::size_t choice);

  Document& document_;
  LivePreview& preview_;
  MovieView& view_;
  std::array<QToolButton*, 2> choices_{new QToolButton, new QToolButton};
  std::optional<Doubt> doubt_;
  /// The frame that is drawn or being drawn, for the present recipe.
  std::optional<int> askedFrame_;
  std::optional<int> drawnFrame_;
  int lastTickFrame_ = -1;
  Task task_;
};

}  // namespace cellreel::ui
