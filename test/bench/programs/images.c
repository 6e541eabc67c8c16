/* usage: images ROUNDS -- draws a picture, and has stb encode, decode and resize it. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "stb_image.h"
#include "stb_image_resize.h"
#include "stb_image_write.h"

enum { SIDE = 512, CHANNELS = 3 };

static unsigned char pixels[SIDE * SIDE * CHANNELS], smaller[sizeof pixels], file[4 * sizeof pixels];
static int file_size;

static void collect(void *unused, void *bytes, int size)
{
    memcpy(file + file_size, bytes, size);
    file_size += size;
}

static unsigned decode(void)
{
    int width, height, channels;
    unsigned char *decoded = stbi_load_from_memory(file, file_size, &width, &height, &channels, CHANNELS);
    stbir_resize_uint8(decoded, width, height, 0, smaller, width / 3, height / 3, 0, CHANNELS);
    stbi_image_free(decoded);
    file_size = 0;
    return smaller[999];
}

int main(int argc, char **argv)
{
    unsigned sum = 0, noise = 1;
    for (int round = 0; round < atoi(argv[1]); round++) {
        for (int i = 0; i < SIDE * SIDE * CHANNELS; i++) {
            int x = i / CHANNELS % SIDE, y = i / CHANNELS / SIDE;
            noise = noise * 1664525 + 1013904223;
            pixels[i] = (x * x + y * y) / (90 + round + 40 * (i % CHANNELS)) + (noise >> 29);
        }
        stbi_write_jpg_to_func(collect, NULL, SIDE, SIDE, CHANNELS, pixels, 90);
        sum += decode();
        stbi_write_png_to_func(collect, NULL, SIDE, SIDE, CHANNELS, pixels, 0);
        sum += decode();
    }
    printf("%u\n", sum);
}
