#include "ui/layers/layers_panel.hpp"

#include <QAction>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

QAction* addToggle(QWidget& panel, Document& document, const QString& text, const QKeySequence& key,
                   const std::function<bool(const ViewSettings&)>& isOn,
                   const std::function<void(ViewSettings&, bool)>& set) {
  QAction* action = panel.addAction(text, key, &panel, [&document, set](bool on) {
    document.changeView([&](ViewSettings& view) { set(view, on); });
  });
  action->setCheckable(true);
  const auto follow = [&document, action, isOn] { action->setChecked(isOn(document.view())); };
  for (const auto change : {&Document::movieChanged, &Document::viewChanged})
    QObject::connect(&document, change, &panel, follow);
  follow();
  return action;
}

}  // namespace

QWidget* makeLayersPanel(Document& document, LivePreview& preview) {
  auto* panel = new QWidget;
  QWidget* channels = makeChannelLayers(document, preview);
  panel->addActions(channels->actions());
  addToggle(
      *panel, document, QObject::tr("&Overlay"), Qt::Key_M,
      [](const ViewSettings& view) { return view.overlay != OverlayStyle::Hidden; },
      [](ViewSettings& view, bool on) { view.overlay = on ? OverlayStyle::Outline : OverlayStyle::Hidden; });
  QAction* split = addToggle(
      *panel, document, QObject::tr("&Before/After"), Qt::Key_B,
      [](const ViewSettings& view) { return view.split.has_value(); },
      [](ViewSettings& view, bool on) { view.split = on ? std::optional(0.5) : std::nullopt; });
  dressed(split, "compare", QObject::tr("Shows the raw frame to the left of a line."));
  QAction* scale = addToggle(*panel, document, QObject::tr("&Scale Bar"), {}, &ViewSettings::scaleBar,
                             [](ViewSettings& view, bool on) { view.scaleBar = on; });
  QAction* time = addToggle(*panel, document, QObject::tr("&Time Stamp"), {}, &ViewSettings::timeStamp,
                            [](ViewSettings& view, bool on) { view.timeStamp = on; });
  QAction* shapes = addToggle(*panel, document, QObject::tr("Re&gions"), Qt::Key_H, &ViewSettings::shapes,
                              [](ViewSettings& view, bool on) { view.shapes = on; });
  shapes->setWhatsThis(QObject::tr("Show or hide the regions, lines and points."));
  QAction* numbers = addToggle(*panel, document, QObject::tr("Cell &Numbers"), QKeySequence("Shift+M"),
                               &ViewSettings::numbers, [](ViewSettings& view, bool on) { view.numbers = on; });
  numbers->setWhatsThis(QObject::tr("Write each cell's number on it, where there is room. Zoom in for the others."));

  QVBoxLayout* layout = column({channels, makeCellLayers(document, preview)}, {.margins = {4, 4, 6, 4}, .spacing = 5});
  panel->setLayout(layout);
  for (QAction* action : {numbers, scale, time, shapes}) {
    QAbstractButton* box = checkBox(action->iconText(), [action](bool /*on*/) { action->trigger(); });
    box->setChecked(action->isChecked());
    QObject::connect(action, &QAction::toggled, box, &QAbstractButton::setChecked);
    layout->addWidget(box, 0, Qt::AlignLeft);
  }
  layout->addStretch();
  panel->setEnabled(false);
  QObject::connect(&document, &Document::movieChanged, panel, [panel] { panel->setEnabled(true); });
  return panel;
}

}  // namespace cellreel::ui
