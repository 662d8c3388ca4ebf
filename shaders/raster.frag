noperspective in vec2 place;

uniform sampler2D image;  // premultiplied
uniform vec2 size;  // of the part of it that is in use

out vec4 pixel;

void main() {
#ifdef EXACT
    pixel = texelFetch(image, ivec2(place), 0);
#else
    pixel = texture(image, min(place, size - 0.5) / vec2(textureSize(image, 0)));
#endif
}
