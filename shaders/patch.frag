noperspective in vec2 uv;

uniform sampler2D image;

out vec4 pixel;

void main() {
    pixel = texture(image, uv);
#ifndef PREMULTIPLIED
    pixel.rgb *= pixel.a;
#endif
}
