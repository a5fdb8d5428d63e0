local gx, gy, gz = 0.0, -9.8, 0.0
local seed = 1

local function random()
  seed = (seed * 75 + 74) % 65537
  return seed / 65536
end

local function spawn(p)
  p.x, p.y, p.z = 0.0, 0.0, 0.0
  p.vx, p.vy, p.vz = random() * 2 - 1, random() * 4, random() * 2 - 1
  p.life = 0.25 + random()
  return p
end

local function update(particles, dt)
  local ax, ay, az = gx * dt, gy * dt, gz * dt
  for i = 1, #particles do
    local p = particles[i]
    local vx, vy, vz = (p.vx + ax) * 0.99, (p.vy + ay) * 0.99, (p.vz + az) * 0.99
    local x, y, z = p.x + vx * dt, p.y + vy * dt, p.z + vz * dt
    if y < 0 then
      y, vy = -y, vy * -0.5
    end
    local life = p.life - dt
    if life <= 0 then
      spawn(p)
    else
      p.x, p.y, p.z, p.vx, p.vy, p.vz, p.life = x, y, z, vx, vy, vz, life
    end
  end
end

return function(count)
  seed = 1
  local particles = {}
  for i = 1, count do
    particles[i] = spawn({ x = 0.0, y = 0.0, z = 0.0, vx = 0.0, vy = 0.0, vz = 0.0, life = 0.0 })
  end
  for _ = 1, 60 do
    update(particles, 1 / 64)
  end
  local height = 0.0
  for i = 1, count do
    height = height + particles[i].y
  end
  return height
end
