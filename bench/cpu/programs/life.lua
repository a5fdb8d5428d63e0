local function advance(cells, next, size)
  for y = 0, size - 1 do
    for x = 0, size - 1 do
      local own = cells[y * size + x + 1]
      local around = -own
      for dy = -1, 1 do
        local row = (y + dy) % size * size + 1
        for dx = -1, 1 do
          around = around + cells[row + (x + dx) % size]
        end
      end
      next[y * size + x + 1] = (around == 3 or (around == 2 and own == 1)) and 1 or 0
    end
  end
end

return function(size)
  local cells, next, seed = {}, {}, 1
  for i = 1, size * size do
    seed = (seed * 75 + 74) % 65537
    cells[i] = seed % 3 == 0 and 1 or 0
    next[i] = 0
  end
  for _ = 1, 10 do
    advance(cells, next, size)
    cells, next = next, cells
  end
  local alive = 0
  for i = 1, #cells do
    alive = alive + cells[i]
  end
  return alive
end
