return function(side)
  local total = 0
  for row = 0, side - 1 do
    local cy = row * 3 / side - 1.5
    for column = 0, side - 1 do
      local cx = column * 3 / side - 2
      local x, y, xx, yy, steps = 0.0, 0.0, 0.0, 0.0, 0
      while steps < 100 and xx + yy <= 4 do
        y = 2 * x * y + cy
        x = xx - yy + cx
        xx, yy = x * x, y * y
        steps = steps + 1
      end
      total = total + steps
    end
  end
  return total
end
