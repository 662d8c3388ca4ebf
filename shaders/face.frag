in vec2 place;

uniform sampler2D samples;
uniform sampler2D table;
uniform vec2 cells[2];

out vec4 pixel;

void main() {
    vec3 here = texture(samples, (place - cells[0]) / (cells[1] - cells[0])).xyz;
    int kind = 0;
#ifdef PAIRED
    bool striped = abs(fract((place.x + place.y) * FACE_STRIPES) - 0.5) < HATCH_WIDTH / 2.0;
    kind = here.z > 0.0 ? int(here.y > 0.0) : 2 + int(striped);
#endif
    float shade = clamp(here.x, 0.0, 1.0) * float(textureSize(table, 0).x - 1);
    pixel = texelFetch(table, ivec2(shade + 0.5, kind), 0);
}
