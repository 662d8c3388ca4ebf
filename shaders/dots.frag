noperspective in vec2 offset;

uniform vec4 colour;
uniform float width;

out vec4 pixel;

void main() {
    // A dark rim keeps the dot apart from any ground, and from other dots.
    float inside = clamp(0.5 * width + 0.5 - length(offset), 0.0, 1.0);
    float with_rim = clamp(0.65 * width + 0.5 - length(offset), 0.0, 1.0);
    pixel = vec4(colour.rgb * inside, max(inside, 0.8 * with_rim)) * colour.a;
}
