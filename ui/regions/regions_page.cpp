#include <QStackedLayout>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/regions/region_views.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {

QWidget* makeRegionsPage(Workspace& workspace) {
  Document& document = workspace.document;
  auto* page = new QWidget;
  QComboBox* shown = narrowChoice(QObject::tr("Regions show"));
  shown->addItems({QObject::tr("Intensity over time"), QObject::tr("Profile and kymograph")});
  QComboBox* channels = narrowChoice(QObject::tr("Measured channel"));
  const ChannelChoice channel = [channels] { return channels->currentData().toInt(); };
  QObject::connect(&document, &Document::movieChanged, channels, [channels, &document] {
    const Source source = document.source();
    const int before =
        channels->count() == source.info().channels ? channels->currentIndex() : greater(0, source.channel());
    channels->clear();
    for (const int number : source.info().allChannels()) channels->addItem(channelTitle(source.info(), number), number);
    channels->setCurrentIndex(before);
    channels->setVisible(channels->count() > 1);
  });

  auto* views = new QStackedLayout;
  views->addWidget(makeTraceView(workspace, channel));
  views->addWidget(makeLineView(workspace, channel));
  QObject::connect(shown, &QComboBox::currentIndexChanged, views, &QStackedLayout::setCurrentIndex);
  // Another selection shows what suits it.
  QObject::connect(&workspace.shapes, &ShapeSelection::changed, page,
                   [shown, &shapes = workspace.shapes, last = std::pair(-1, false)]() mutable {
                     const std::pair now(shapes.index(), shapes.ruler().has_value());
                     if (std::exchange(last, now) != now && shapes.shape() != nullptr)
                       shown->setCurrentIndex(shapes.shape()->kind == ShapeKind::Line ? 1 : 0);
                   });

  QWidget* list = makeShapeList(workspace);
  list->setMaximumHeight(7 * list->fontMetrics().height());
  page->setLayout(column({list, row({{shown, 3}, {channels, 2}}), {views, 1}}, {.margins = pageMargins, .spacing = 3}));
  return page;
}

}  // namespace cellreel::ui
