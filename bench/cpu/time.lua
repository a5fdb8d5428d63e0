-- Usage: time.lua PROGRAM SIZE REPEATS. Prints the CPU's seconds for one call of the program, and its result.
local run = dofile(arg[1])
local size, repeats = tonumber(arg[2]), tonumber(arg[3])
local result = run(size)
local start = os.clock()
for _ = 1, repeats do
  result = run(size)
end
print(string.format("%.17g %.17g", (os.clock() - start) / repeats, result))
