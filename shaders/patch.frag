noperspective in vec2 uv;

uniform sampler2D image;
uniform vec4 colour;

out vec4 pixel;

void main() {
#ifdef FLAT
    pixel = colour;
#else
    pixel = texture(image, uv);
#endif
#ifndef PREMULTIPLIED
    pixel.rgb *= pixel.a;
#endif
}
