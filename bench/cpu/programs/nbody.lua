local sin, cos, sqrt = math.sin, math.cos, math.sqrt

local function advance(bodies, count, dt)
  for i = 1, count do
    local a = bodies[i]
    local x, y, z, mass = a.x, a.y, a.z, a.mass
    local vx, vy, vz = a.vx, a.vy, a.vz
    for j = i + 1, count do
      local b = bodies[j]
      local dx, dy, dz = x - b.x, y - b.y, z - b.z
      local squared = dx * dx + dy * dy + dz * dz + 0.01
      local pull = dt / (squared * sqrt(squared))
      local m = b.mass * pull
      vx, vy, vz = vx - dx * m, vy - dy * m, vz - dz * m
      m = mass * pull
      b.vx = b.vx + dx * m
      b.vy = b.vy + dy * m
      b.vz = b.vz + dz * m
    end
    a.vx, a.vy, a.vz = vx, vy, vz
    a.x, a.y, a.z = x + vx * dt, y + vy * dt, z + vz * dt
  end
end

return function(count)
  local bodies = {}
  for k = 0, count - 1 do
    bodies[k + 1] = {
      x = sin(k) * 10, y = cos(k * 2) * 10, z = sin(k * 3) * 10,
      vx = cos(k), vy = 0.0, vz = sin(k), mass = 1.0 + k % 3,
    }
  end
  for _ = 1, 20 do
    advance(bodies, count, 0.01)
  end
  local energy = 0.0
  for i = 1, count do
    local b = bodies[i]
    energy = energy + 0.5 * b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz)
  end
  return energy
end
