in vec2 place;

// Per cell: the position on the colour scale, the event's margin, and the observed area's margin.
uniform sampler2D first;
uniform sampler2D second;
uniform sampler2D palette;
uniform vec2 cells[2];

uniform vec2 stripes;
uniform vec4 unobserved_colour;
uniform vec4 hatch_colour;
uniform float outline;  // its width in pixels
uniform float brightness;
uniform float dimming;

#ifdef LAND
uniform sampler2D land;
uniform vec2 land_box[2];
uniform vec4 land_colour;
uniform float land_hatch;
uniform float at_sea;
#endif

#ifdef DOUBT
uniform sampler2D doubt;
#endif

out vec4 pixel;

// The signed distance in pixels to where a margin is zero.
float pixels_inside(float margin) {
    return margin / max(length(vec2(dFdx(margin), dFdy(margin))), 1e-12);
}

float coverage(float margin) {
    return clamp(0.5 + pixels_inside(margin), 0.0, 1.0);
}

vec4 premultiplied(vec4 colour) {
    return vec4(colour.rgb * colour.a, colour.a);
}

void main() {
    vec2 uv = (place - cells[0]) / (cells[1] - cells[0]);
    vec3 a = texture(first, uv).xyz;
    vec3 b = texture(second, uv).xyz;
    vec2 seen = vec2(1);
    vec2 event = vec2(coverage(a.y), 0);
    // Software OpenGL runs both sides of a branch, so what a paint can spare is compiled out.
#ifdef GAPS
    seen.x = coverage(a.z);
#endif
#ifdef SECOND_GAPS
    seen.y = coverage(b.z);
#endif
#ifdef SECOND_EVENT
    event.y = coverage(b.y);
#endif
    vec2 rim = min(uv, 1.0 - uv);
    seen *= step(0.0, min(rim.x, rim.y));
    float observed = min(seen.x, seen.y);

    // Where only one field was observed, its event still shows, dimmed.
    event *= observed > 0.0 ? vec2(1) : seen;
    float dimmed = observed > 0.0 ? 0.0 : dimming * max(event.x, event.y);
    float row = (0.5 + event.x) / 4.0;
    vec4 colour = premultiplied(texture(palette, vec2(a.x, row)));
#ifdef SECOND_EVENT
    colour = mix(colour, premultiplied(texture(palette, vec2(a.x, row + 0.5))), event.y);
#endif
    float line = clamp(0.5 * outline + 0.5 - abs(pixels_inside(a.y)), 0.0, min(outline, 0.9));
    colour.rgb = mix(colour.rgb, vec3(1), line);

#ifdef DOUBT
    // Dots that grow with the doubt: dark on a light colour, and light on a dark one.
    float radius = 0.3 * sqrt(texture(doubt, uv).x);
    float dotted = coverage(radius - length(fract(2.0 * place * stripes) - 0.5));
    vec3 ink = vec3(dot(colour.rgb, vec3(0.3, 0.6, 0.1)) > 0.4 ? 0.15 : 0.7) * colour.a;
    colour.rgb = mix(colour.rgb, ink, 0.7 * dotted * min(10.0 * radius, 1.0));
#endif

    float across = dot(place, stripes);
    float hatch = coverage(0.11 - abs(fract(across) - 0.5));
    // Stripes finer than the pixels would shimmer, so they fade to their mean.
    hatch = mix(hatch, 0.22, smoothstep(0.2, 0.45, fwidth(across)));
    vec3 ground = mix(unobserved_colour.rgb, hatch_colour.rgb, hatch);
#ifdef LAND
    float ashore = texture(land, (place - land_box[0]) / (land_box[1] - land_box[0])).x;
    ground = mix(ground, land_colour.rgb + land_hatch * (hatch * 0.1 - 0.06), ashore);
    colour.rgb = mix(colour.rgb, land_colour.rgb, 0.12 * ashore * land_hatch);
    dimmed *= 1.0 - ashore * (1.0 - land_hatch);  // a coastal cell's ghost stays off the land
    observed *= 1.0 - ashore * at_sea;
#endif
#if defined(GAPS) || defined(SECOND_GAPS) || defined(LAND)
    colour = mix(vec4(ground, 1) * colour.a, colour, observed + dimmed);
#endif
    pixel = colour;
    pixel.rgb *= brightness;
}
