noperspective in float across;

uniform vec4 colour;
uniform float width;

out vec4 pixel;

void main() {
    pixel = vec4(colour.rgb, 1) * colour.a * clamp(0.5 * width + 0.5 - abs(across), 0.0, 1.0);
}
