local sin, cos, sqrt = math.sin, math.cos, math.sqrt

local function steer(bird, birds)
  local x, y = bird.x, bird.y
  local cx, cy, hx, hy, seen = 0.0, 0.0, 0.0, 0.0, 0
  for i = 1, #birds do
    local other = birds[i]
    if other ~= bird then
      local ox, oy = other.x, other.y
      local dx, dy = ox - x, oy - y
      if sqrt(dx * dx + dy * dy) < 4 then
        cx, cy, hx, hy, seen = cx + ox, cy + oy, hx + other.vx, hy + other.vy, seen + 1
      end
    end
  end
  if seen == 0 then
    return bird.vx, bird.vy
  end
  local vx = bird.vx + (cx / seen - x) * 0.02 + hx / seen * 0.1
  local vy = bird.vy + (cy / seen - y) * 0.02 + hy / seen * 0.1
  local speed = sqrt(vx * vx + vy * vy)
  return vx / speed, vy / speed
end

return function(count)
  local birds = {}
  for k = 0, count - 1 do
    birds[k + 1] = { x = sin(k * 3) * 10, y = cos(k * 5) * 10, vx = cos(k), vy = sin(k) }
  end
  for _ = 1, 5 do
    for i = 1, count do
      local bird = birds[i]
      local vx, vy = steer(bird, birds)
      bird.x, bird.y, bird.vx, bird.vy = bird.x + vx * 0.1, bird.y + vy * 0.1, vx, vy
    end
  end
  local total = 0.0
  for i = 1, count do
    local bird = birds[i]
    total = total + sqrt(bird.x * bird.x + bird.y * bird.y)
  end
  return total
end
