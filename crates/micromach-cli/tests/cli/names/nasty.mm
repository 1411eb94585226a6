// Names that are hard to spell in some language. `.ci/names` uses this model too.

table items = "items.csv"

// One of each kind.
pool gold at 7
real pool dust
auto source mine
drain spill
gate split
user instant converter sellTower
delay oven
timer heat at 3
choice last of items
let price = 11
income: mine --> gold
for item in items {
  pool stock[item] at (item.n)
  rent[item]: mine --> stock[item]
  user action buy[item] { source --> stock[item] }
}
for i in -1..3 { pool cell[i] at (20 + i) }
for x in 1..11 if x == 1 || x == 11 { for y in 2..12 if y == 2 || y == 12 { pool grid[x][y] } }
Tower { pool xp  auto source drill  practice: drill --> xp  assert sane : xp >= 0 "" }
pool towers of Tower
Tower keep
assert solvent : gold >= 0 "*/ </summary> ??/"
assert solvent : gold >= -1 "It shares its name."
end won : gold > 1000 "\"

// One path for three things.
pool thrice
thrice: mine --> thrice
end thrice : thrice > 1000 ""

// These meet once they are cased or flattened.
Holder { pool b at 1 }
Holder a
pool a_b at 2
pool buyTower  pool buy_tower  pool BuyTower
pool cell_3  pool cell3  pool cell_minus_1
pool Self
// The same letter, composed and not, and two characters that sound alike.
pool café  pool café  pool 金  pool 斤
// This is spelled like the constant of `a_b`.
pool a_b_xe6c4a31904f4ad51  pool A_B__E6C4A31904F4AD51
// It is too long for C#.
pool long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_name

// C and C++.
pool alignas  pool alignof  pool and  pool and_eq  pool asm  pool bitand  pool bitor  pool bool  pool break
pool case  pool catch  pool char  pool char8_t  pool char16_t  pool char32_t  pool class  pool co_await
pool co_return  pool co_yield  pool compl  pool concept  pool const  pool const_cast  pool consteval
pool constexpr  pool constinit  pool continue  pool decltype  pool default  pool do  pool double
pool dynamic_cast  pool else  pool enum  pool explicit  pool export  pool extern  pool float  pool for
pool friend  pool goto  pool if  pool inline  pool int  pool long  pool mutable  pool namespace  pool new
pool noexcept  pool not  pool not_eq  pool nullptr  pool operator  pool or  pool or_eq  pool private
pool protected  pool public  pool register  pool reinterpret_cast  pool requires  pool restrict  pool return
pool short  pool signed  pool sizeof  pool static  pool static_assert  pool static_cast  pool struct
pool switch  pool template  pool this  pool thread_local  pool throw  pool try  pool typedef  pool typeid
pool typename  pool typeof  pool typeof_unqual  pool union  pool unsigned  pool using  pool virtual  pool void
pool volatile  pool wchar_t  pool while  pool xor  pool xor_eq  pool _Atomic  pool _Generic  pool _Noreturn
pool _Pragma  pool Auto  pool Delete  pool True  pool False  pool Assert

// Macros, and what the headers and the export declare.
pool NULL  pool errno  pool EOF  pool stdin  pool linux  pool unix  pool near  pool far  pool slots
pool signals  pool emit  pool INT_MAX  pool __LINE__  pool __cplusplus  pool defined  pool std  pool micromach
pool mm_node  pool MM_OK  pool h  pool hpp  pool names  pool nasty_names

// C#.
pool abstract  pool as  pool base  pool byte  pool checked  pool decimal  pool delegate  pool event
pool finally  pool fixed  pool foreach  pool global  pool implicit  pool interface  pool internal  pool is
pool lock  pool object  pool override  pool params  pool readonly  pool sbyte  pool sealed  pool stackalloc
pool string  pool uint  pool ulong  pool unchecked  pool unsafe  pool ushort  pool value  pool var
pool Equals  pool Finalize  pool GetHashCode  pool GetType  pool MemberwiseClone  pool ReferenceEquals
pool ToString  pool System  pool Node

// GDScript.
pool await  pool breakpoint  pool class_name  pool elif  pool extends  pool func  pool match  pool pass
pool preload  pool signal  pool super  pool trait  pool when  pool yield  pool PI  pool TAU  pool INF
pool NAN  pool OK  pool name  pool free  pool script  pool Object  pool RefCounted  pool OS  pool JSON
pool RID  pool KEY_A  pool connect_deferred  pool notification_predelete  pool hud

// Rust.
pool async  pool become  pool box  pool crate  pool dyn  pool final  pool fn  pool gen  pool impl  pool let
pool loop  pool macro  pool mod  pool move  pool priv  pool pub  pool self  pool type  pool unsized  pool use
pool where  pool Some  pool None

// TypeScript.
pool arguments  pool debugger  pool eval  pool function  pool implements  pool import  pool instanceof
pool package  pool undefined  pool with  pool constructor  pool prototype  pool __proto__  pool hasOwnProperty
pool isPrototypeOf  pool propertyIsEnumerable  pool toLocaleString  pool valueOf  pool length  pool then

// Little but signs.
pool _  pool __  pool $  pool $$  pool _1  pool _lead  pool trail_  pool two__bars  pool co$t

// Other scripts, and letters outside the BMP.
pool größe  pool деньги  pool 金币  pool זהב  pool 𠮷  pool 𐐀x
