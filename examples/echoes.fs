/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Bright things leave a spiral of echoes. Try --set inputImage=clip.mp4 or --set inputImage=camera.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "threshold", "LABEL": "Threshold", "TYPE": "float", "MIN": 0, "MAX": 1, "DEFAULT": 0.85},
    {"NAME": "twist", "LABEL": "Twist", "TYPE": "float", "MIN": -0.2, "MAX": 0.2, "DEFAULT": 0.05},
    {"NAME": "tint", "LABEL": "Tint", "TYPE": "color", "DEFAULT": [0.99, 0.96, 0.92, 1]}
  ],
  "PASSES": [{"TARGET": "echoes", "PERSISTENT": true, "FLOAT": true}, {}]
}*/

void main() {
  vec3 picture = IMG_THIS_PIXEL(inputImage).rgb;
  if (PASSINDEX == 0) {
    mat2 spiral = 1.01 * mat2(cos(twist), -sin(twist), sin(twist), cos(twist));
    vec2 centre = RENDERSIZE / 2.0;
    vec3 older = IMG_PIXEL(echoes, centre + spiral * (gl_FragCoord.xy - centre)).rgb;
    float bright = step(threshold, dot(picture, vec3(0.2126, 0.7152, 0.0722)));
    gl_FragColor = vec4(max(older * tint.rgb, picture * bright), 1.0);
  } else {
    gl_FragColor = vec4(max(picture, IMG_THIS_PIXEL(echoes).rgb), 1.0);
  }
}
