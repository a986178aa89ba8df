#include "ui/layers/layer_list.hpp"

#include <QPainter>

#include "ui/common/icons.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

QIcon swatchOf(const QList<QColor>& colours) {
  QPixmap pixmap(32, 32);
  pixmap.fill(Qt::transparent);
  QLinearGradient gradient(2, 0, 30, 0);
  for (int index = 0; index < colours.size(); ++index)
    gradient.setColorAt(index / std::max(1.0, static_cast<double>(colours.size()) - 1), colours[index]);
  QPainter painter(&pixmap);
  painter.setBrush(gradient);
  painter.setPen(QPen(Qt::gray, 2));
  painter.drawRect(2, 4, 28, 24);
  return pixmap;
}

}  // namespace

void LayerList::addRow() {
  const auto index = static_cast<int>(buttons_.size());
  const auto [eye, name] = buttons_.emplace_back(new QToolButton, new QToolButton);
  for (QToolButton* button : {eye, name}) {
    button->setAutoRaise(true);
    button->setFocusPolicy(Qt::TabFocus);
  }
  name->setCheckable(true);
  name->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  name->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(eye, &QToolButton::clicked, this, [this, index] { emit eyeClicked(index, !rows_.at(index).visible); });
  connect(name, &QToolButton::clicked, this, [this, index] { emit rowChosen(index); });
  layout_->addLayout(row({eye, {name, 1}}, {.spacing = 0}));
}

void LayerList::setRows(const std::vector<Row>& rows, int chosen) {
  while (buttons_.size() < rows.size()) addRow();
  for (std::size_t index = 0; index < buttons_.size(); ++index) {
    const auto [eye, name] = buttons_[index];
    for (QToolButton* button : {eye, name}) button->setVisible(index < rows.size());
    name->setChecked(rows.size() > 1 && static_cast<int>(index) == chosen);
    if (index >= rows.size() || (index < rows_.size() && rows[index] == rows_[index])) continue;
    const Row& shown = rows[index];
    named(eye, tr("Show %1").arg(shown.title))->setIcon(icon(shown.visible ? "shown" : "hidden"));
    eye->setToolTip(plainTip(shown.visible ? tr("Hide %1").arg(shown.title) : eye->accessibleName()));
    named(name, tr("Adjust %1").arg(shown.title))->setText(QString(shown.title).replace("&", "&&"));
    name->setIcon(swatchOf(shown.colours));
  }
  rows_ = rows;
}

}  // namespace cellreel::ui
