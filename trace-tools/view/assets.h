/* The page's files, which are part of the program. */
#ifndef VIEW_ASSETS_H
#define VIEW_ASSETS_H

struct asset {
    const char *name;
    const char *type;
    const char *text;
};

/* They end in an empty one. */
extern const struct asset assets[];

/* NULL if there is none. */
const struct asset *asset_named(const char *name);

#endif
