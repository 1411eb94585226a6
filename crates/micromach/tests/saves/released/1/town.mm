// What `every_kind.mm` lacks. `town.mmsave` was made from this text, so it never changes:
// run town.mm --policy ordered --steps 7 --save town.mmsave --do '2 set tax 9' --do '3 set homes[2].size 6'

pool tax at 5
pool fee at 2
pool wave at 3

auto source rain
gate gutter
rain -5-> gutter
gutter -3-> homes.tank

pool homes of Home(wave) at 3
Home(ref wave, in tank) {
  pool tank
  pool size at 4
  pool walls at (10 * wave)
}

auto source sun
pool light
dawn: sun --> light
noon: sun -carry 0.3-> light
sun -carry 0.125-> light

auto source bell
source chime
pool rings
bell .*.> chime
chime --> rings
