local function walk(steps)
  local xs, ys, cost = {}, {}, 0
  for i = 0, steps - 1 do
    xs[i + 1], ys[i + 1] = i, steps - i
    cost = cost + i
  end
  return { xs = xs, ys = ys, cost = cost }
end

return function(count)
  local total = 0
  for i = 0, count - 1 do
    local path = walk(1 + i % 6)
    total = total + path.cost + path.ys[1]
  end
  return total
end
