// What three's ConvexHull imports. build.js gives it this in place of the whole library.
export { Line3 } from 'three/src/math/Line3.js';
export { Plane } from 'three/src/math/Plane.js';
export { Triangle } from 'three/src/math/Triangle.js';
export { Vector3 } from 'three/src/math/Vector3.js';
