noperspective in vec3 normal;

uniform vec4 colour;
uniform vec3 lights[3];  // towards the key light, the fill, and the key's highlight

#ifdef TAGGED
noperspective in vec3 marks;
uniform vec4 shared_colour;
uniform vec4 marked_colour;  // its alpha is the mark's strength
#endif

out vec4 pixel;

void main() {
    vec4 base = colour;
#ifdef TAGGED
    base = mix(base, shared_colour, smoothstep(0.1, 0.95, marks.y));
    float stripe = smoothstep(0.2, 0.32, abs(fract(marks.z) - 0.5));
    float marked = smoothstep(0.35, 0.65, marks.x) * marked_colour.a;
    base.rgb = mix(base.rgb, marked_colour.rgb, marked * mix(0.45, 0.8, stripe));
    base.rgb *= 1.0 - 0.2 * marked * stripe;
#endif
    vec3 facing = normal * inversesqrt(dot(normal, normal) + 1e-6);
    float key = max(dot(facing, lights[0]), 0.0);
    float fill = max(dot(facing, lights[1]), 0.0);
    float shine = max(dot(facing, lights[2]), 0.0);
    shine *= shine; shine *= shine; shine *= shine; shine *= shine; shine *= shine;
    // Squaring and its root stand in for the sRGB curve, at a fraction of its cost.
    vec3 light = vec3(0.06, 0.07, 0.1) + key * (0.35 + 0.65 * key) * vec3(0.92, 0.9, 0.85)
        + fill * vec3(0.13, 0.15, 0.2);
    pixel = vec4(sqrt(base.rgb * base.rgb * light + 0.1 * shine), 1) * base.a;
}
