noperspective in vec2 uv;

uniform sampler2D image;  // premultiplied
uniform vec2 size;  // of the part of it that is in use

out vec4 pixel;

void main() {
#ifdef EXACT
    pixel = texelFetch(image, ivec2(uv * size), 0);
#else
    pixel = texture(image, min(uv * size, size - 0.5) / vec2(textureSize(image, 0)));
#endif
}
