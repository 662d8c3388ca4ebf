noperspective in vec2 place;

uniform sampler2D image;

out vec4 pixel;

void main() {
    pixel = texelFetch(image, ivec2(place), 0);
#ifdef STRAIGHT
    pixel.rgb *= pixel.a;
#endif
}
