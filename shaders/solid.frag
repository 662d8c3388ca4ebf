in vec2 normal;

uniform sampler2D lights;

#ifdef TAGGED
in vec3 marks;
uniform sampler2D bases;
#else
uniform vec4 base;
#endif

out vec4 pixel;

void main() {
#ifdef TAGGED
    ivec2 steps = clamp(ivec2(marks.xy), ivec2(0), ivec2(SHARED_STEPS, MISSING_STEPS) - 1);
    int column = steps.y * STRIPE_STEPS + (int(marks.z) & (STRIPE_STEPS - 1));
    vec4 base = texelFetch(bases, ivec2(column, steps.x), 0);
#endif
    vec4 light = texelFetch(lights, clamp(ivec2(normal), 0, NORMAL_STEPS - 1), 0);
    pixel = vec4(base.rgb * light.rgb + light.a * base.a, base.a);
}
