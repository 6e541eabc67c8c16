#include "assets.h"

#include <string.h>

/* clang-format off */
#define MODULES(X) \
    X(about) X(colours) X(details) X(dom) X(draw) X(durations) X(embedded) X(flame) X(format) \
    X(gestures) X(layout) X(main) X(messages) X(overview) X(panels) X(picture) X(search) \
    X(source) X(state) X(table) X(timeline)

#define INCLUDE(symbol, file) \
    __asm__(".pushsection .rodata\n" \
            "asset_" #symbol ": .incbin \"trace-tools/view/page/" file "\"\n" \
            ".byte 0\n.popsection"); \
    extern const char asset_##symbol[] __attribute__((visibility("hidden")));
#define INCLUDE_MODULE(name) INCLUDE(name, #name ".js")
#define MODULE_ROW(name) {#name ".js", "text/javascript", asset_##name},

INCLUDE(index, "index.html")
INCLUDE(style, "style.css")
MODULES(INCLUDE_MODULE)

const struct asset assets[] = {
    {"index.html", "text/html", asset_index},
    {"style.css", "text/css", asset_style},
    MODULES(MODULE_ROW)
    {0},
};
/* clang-format on */

const struct asset *asset_named(const char *name)
{
    for (const struct asset *asset = assets; asset->name; asset++)
        if (strcmp(asset->name, name) == 0)
            return asset;
    return NULL;
}
