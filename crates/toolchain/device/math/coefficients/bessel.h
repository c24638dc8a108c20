// Polynomials for the Bessel functions, fitted as elementary.h says.

// Up to `end`, the function is value + h P(h) with h = x - centre.
// Where a piece holds a zero, that is its centre, so that the relative error stays small around it.
typedef struct {
  double end;
  Pair centre;
  double value, polynomial[22];
} BesselPiece;

// Hankel's P of order 0 is P(1 / x^2) for x >= 8. Error 2^-53.0.
static const double HANKEL_P0[] = {
    0x1.fffffffffffffp-1, -0x1.1fffffffe126dp-4, 0x1.cb5ffeb70f731p-4, -0x1.251e3a79b09e4p-1,
    0x1.848d4d8173103p+2, -0x1.b41dee91dfa15p+6, 0x1.606bb31a11d83p+11, -0x1.4c0fba15217c8p+16,
    0x1.1b9dc876c3852p+21, -0x1.541fa48017cep+25, 0x1.8e1b6a85cc7e6p+28,
};

// Hankel's Q of order 0 is P(1 / x^2) / x for x >= 8. Error 2^-47.2.
static const double HANKEL_Q0[] = {
    -0x1.fffffffffffc6p-4, 0x1.2bffffff14196p-4, -0x1.d11dfb034bff1p-3, 0x1.ba49b1240c5c9p+0,
    -0x1.85b803a30d98p+4, 0x1.0fb5cdd9a833ep+9, -0x1.01734c2f759acp+14, 0x1.0cd8dd61b65aep+19,
    -0x1.e783cebf8092dp+23, 0x1.2e7345af2607bp+28, -0x1.69439ac70bd04p+31,
};

// y0(x) = 2 / pi log(x) j0(x) + P(x^2) for x <= 0.625. Error 2^-58.2.
static const double Y0_SMALL[] = {
    -0x1.2e4d699cbd01ep-4, 0x1.6bbcb4103427p-3, -0x1.075b1bbf40141p-6, 0x1.1a6206b61328p-11,
    -0x1.3e9976c3e4b5ap-17, 0x1.bce095cb6a06ep-24, -0x1.a38a49b7a8fe1p-31,
};

// i0(x) = P(x^2) for x <= 8. Error 2^-59.5.
static const double I0_SMALL[] = {
    0x1p+0, 0x1p-2, 0x1.ffffffffffffcp-7, 0x1.c71c71c71c7b9p-12, 0x1.c71c71c71b4afp-18,
    0x1.23456789be2cbp-24, 0x1.02e85c0734d68p-31, 0x1.522a4419a089p-39, 0x1.522a418f562b1p-47,
    0x1.0b315011074b2p-55, 0x1.55ff80ecfa977p-64, 0x1.69e4371fa2cbap-73, 0x1.40b261b2b6882p-82,
    0x1.f236eca23e46cp-92, 0x1.119f09f26793dp-101, 0x1.1b750a621aec1p-110,
};

// i0(x) = exp(x) / sqrt(x) P(1 / x - 1 / 16) for 8 <= x <= 720. Error 2^-53.8.
static const double I0_LARGE[] = {
    0x1.9bd428ad249a5p-2, 0x1.b87969bb93ba8p-5, 0x1.1daa72b5c627cp-5, 0x1.75e5ee70b5b74p-5,
    0x1.8e513c8209328p-4, 0x1.3f49ab29928c9p-2, 0x1.7d0cf12735ca6p+0, 0x1.51ccfed26d1adp+3,
    0x1.7280a6219419ep+6, 0x1.03c01343ea54bp+9, -0x1.d6675a299ead3p+12, -0x1.cd86d5bb49fc1p+17,
    -0x1.5b91849392babp+20, 0x1.05db8b07ed98bp+25, 0x1.c6388c55d7b8ap+28, -0x1.f3de4244eaaffp+31,
    -0x1.3f7fa4efff5acp+36, 0x1.ce8001163ba9bp+38, 0x1.36de8c01c43a3p+43, -0x1.7f635be2319ffp+45,
    -0x1.7df55a11a4168p+49, 0x1.c97bb0c97375bp+51, 0x1.b8409b2027936p+54, -0x1.0e9ebb3ec8fafp+57,
};

// j0(x) for 0 <= x <= 8. Error 2^-53.3.
static const BesselPiece J0_PIECES[] = {
    {1.25, {0, 0}, 0x1p+0, {
        -0x1.d4538927968a1p-107, -0x1p-2, 0x1.df35efa7b5626p-96, 0x1p-6, -0x1.900c430e3b95bp-86,
        -0x1.c71c71c71c71cp-12, -0x1.83794ff148716p-61, 0x1.c71c71c71ec5cp-18,
        -0x1.13c75fb281cdcp-54, -0x1.234567741e55ep-24, -0x1.35b6d34fa0fe8p-50,
        0x1.02e8c39cc7a7fp-31, -0x1.a5e894ada5e2cp-48, -0x1.50df23535c6b2p-39,
        -0x1.928f0e56fb5fep-47, 0x1.663e8c35fd3bdp-46, -0x1.104eb1e02d5fap-47,
        0x1.2491334f613c2p-48, -0x1.cfd7896e2bf2ep-50, 0x1.f572ad683756dp-52,
        -0x1.4cbca2216b13dp-54, 0x1.98e0478b3b62ap-58,
    }},
    {4, {0x1.33d152e971b4p+1, -0x1.0f539d7da258ep-53}, 0, {
        -0x1.09cdb3655128p-1, 0x1.ba1deea029492p-4, 0x1.cfae864368c65p-5, -0x1.1bb1cbe1a3de3p-7,
        -0x1.1f992590c4ee4p-9, 0x1.15382ba024007p-12, 0x1.6ed3b9e053288p-15, -0x1.232c776049acep-18,
        -0x1.1cce24d6856fp-21, 0x1.7ff8d4793a24p-25, 0x1.2948e6ed0421bp-28, -0x1.5b773c02cd7ccp-32,
        -0x1.b67bde5633a31p-36, 0x1.fec4620c97d82p-41, -0x1.e730b235c9f59p-50,
        0x1.0b6f23d02411ep-41, -0x1.5eedaffbdec65p-44, -0x1.6efbb3617699fp-43,
        0x1.2ef25464117b6p-44, 0x1.321e9c14d3812p-46, -0x1.09a264409a8fdp-46, 0x1.591d415c2de6cp-49,
    }},
    {7, {0x1.6148f5b2c2e45p+2, 0x1.75054cd60a517p-54}, 0, {
        0x1.5c6e60a097823p-2, -0x1.f8f72e7a848ep-6, -0x1.b2150cb41e8f6p-5, 0x1.2f7ffe90256ap-8,
        0x1.27e31fe9ab6a7p-9, -0x1.6f641f4192e8ap-13, -0x1.863f481c5e2bp-15, 0x1.ad77d7454ce4p-19,
        0x1.32e6daddff2e4p-21, -0x1.2da37be302182p-25, -0x1.41d814eca8708p-28,
        0x1.1d0246db11a05p-32, 0x1.e3c46de80b6d5p-36, -0x1.82a2bf908b5dcp-40,
        -0x1.4c261cf79637dp-43, 0x1.474428f0a9167p-50, 0x1.5fc7f4a2a4d03p-47, 0x1.e816214742277p-50,
        -0x1.09cbc081bcbe6p-49, -0x1.a70fc556a0d53p-52, 0x1.67b461e4d66cfp-53,
        0x1.353b32f4b8b16p-55,
    }},
    {8, {0x1.ep+2, 0}, 0x1.10bb57e0e56e6p-2, {
        -0x1.14fd20aa5273ap-3, -0x1.fc8822de4866dp-4, 0x1.c5288a7bc4641p-6, 0x1.29a1c87794258p-7,
        -0x1.8f884bd44c336p-10, -0x1.0ccd71b05dde9p-12, 0x1.34486e70f958dp-15,
        0x1.06ff01ff1599cp-18, -0x1.0c8b71fb18842p-21, -0x1.44eeeeecef8fep-25,
        0x1.4ca912185b60ep-28, -0x1.673f93be3cc78p-30, -0x1.cb578e419083ep-29,
        0x1.7f8eb8e2844e5p-27, 0x1.120d0d15babb3p-26, -0x1.bb3747a9556f6p-25,
        -0x1.9907d756e9286p-25, 0x1.3fabb0fc05ee8p-23, 0x1.58c9603fd3bebp-24,
        -0x1.05b46aea11977p-22, -0x1.f5ce750286c88p-25, 0x1.735e629588c26p-23,
    }},
};

// y0(x) for 0.625 <= x <= 8. Error 2^-53.6.
static const BesselPiece Y0_PIECES[] = {
    {1.25, {0x1.c982eb8d417eap-1, 0x1.ea9d270347f83p-56}, 0, {
        0x1.c24371844b88ap-1, -0x1.f7e38a46d7102p-2, 0x1.c3b1338af3d1dp-3, -0x1.cf18e6a4b38fp-3,
        0x1.c068086c3a848p-3, -0x1.a396a80597233p-3, 0x1.9424b92bbcbbep-3, -0x1.8d35b48746f8bp-3,
        0x1.8c08d0f082526p-3, -0x1.8f7e30cdb0ef1p-3, 0x1.96de98d49f3a7p-3, -0x1.a1b76cc1ddea3p-3,
        0x1.afc19ee5aeb7ap-3, -0x1.c0c9fb9de0bfap-3, 0x1.d527ef594d72cp-3, -0x1.ee1740085ae15p-3,
        0x1.02ef1910a0367p-2, -0x1.06bac34090b49p-2, 0x1.1ae3b37fa8207p-2, -0x1.79ad48747493fp-2,
        0x1.b8ed59e7ef6a4p-2, -0x1.e94c12e0f3146p-3,
    }},
    {2.625, {0x1.ep+0, 0}, 0x1.f8590248fe8f5p-2, {
        0x1.6eb0ba613b15dp-3, -0x1.2d10de4287282p-2, 0x1.fa83f4a7c547dp-6, 0x1.11beb0271633bp-8,
        0x1.27b7dd19baedp-8, -0x1.6125e68bf6e23p-9, 0x1.18cf6115064dp-10, -0x1.03653d515bfe3p-11,
        0x1.f68b4b6bc3c4ap-13, -0x1.e602431c1dfcep-14, 0x1.d92131c7f99c9p-15,
        -0x1.d0299d91845a9p-16, 0x1.ca320d125bd71p-17, -0x1.c62c9060e2d6fp-18,
        0x1.c477d3a392a11p-19, -0x1.cb612c4fe8cbcp-20, 0x1.d3d13851edc33p-21,
        -0x1.a9e24d21e38c1p-22, 0x1.776ca3c883ce6p-23, -0x1.1c3305af3c08p-23, 0x1.a5e2d4d779f22p-24,
        -0x1.06ba69a75bb24p-25,
    }},
    {5.5, {0x1.fa9534d98569cp+1, -0x1.f06ae7804384ep-54}, 0, {
        -0x1.9c34256a12a0cp-2, 0x1.a09c9290367f1p-5, 0x1.df6d59bf50e9cp-5, -0x1.c116fdc598336p-8,
        -0x1.1e32bc4ef7156p-9, 0x1.998276519df66p-13, 0x1.ab2c1fea9ddbdp-15, -0x1.48637209110d1p-18,
        -0x1.3b216485093bp-22, -0x1.776ffaefdc641p-26, 0x1.452e2283a3682p-26,
        -0x1.f698475be86a6p-29, 0x1.a5b7c36240acp-31, -0x1.99026a4148f02p-33, 0x1.8769af9451104p-35,
        -0x1.78158e286fccbp-37, 0x1.70a8f39eeb2bdp-39, -0x1.45ca4d26df0d8p-41,
        0x1.f7d712fd2d93ap-44, -0x1.59a720ab96ddbp-45, 0x1.163446c333d12p-46,
        -0x1.725e3a1fa0b8ep-49,
    }},
    {8, {0x1.c581dc4e72103p+2, -0x1.9774a495f56cfp-54}, 0, {
        0x1.334cca0697a5bp-2, -0x1.5aef611fc4d59p-6, -0x1.8969c64cbf4eep-5, 0x1.b2f14a955285cp-9,
        0x1.1d35e85fe733ep-9, -0x1.26dd71e37af89p-13, -0x1.8177e50db7577p-15, 0x1.6a9226da0f387p-19,
        0x1.34aa83a6bbd2dp-21, -0x1.0a279106feba9p-25, -0x1.443950bed06d7p-28,
        0x1.f8e81fc096011p-33, 0x1.01b840563b69ap-35, -0x1.92a69f8918f09p-43,
        -0x1.917e7206ec08fp-41, -0x1.23375e3e5c33cp-40, 0x1.a053a0c76f54dp-47,
        0x1.0e5cd3932e9c8p-41, 0x1.59b2ad24ddd6ap-43, -0x1.48a0c3ab16abcp-44,
        -0x1.c818c986607fbp-45, -0x1.2600d608aac85p-47,
    }},
};

// Hankel's P of order 1 is P(1 / x^2) for x >= 8. Error 2^-52.8.
static const double HANKEL_P1[] = {
    0x1p+0, 0x1.dfffffffe93d5p-4, -0x1.274fff6ce1062p-3, 0x1.5a69b106bfad9p-1,
    -0x1.b862447b1c144p+2, 0x1.e2597c163429ep+6, -0x1.806707dfdef61p+11, 0x1.682122089b684p+16,
    -0x1.337206cc47e18p+21, 0x1.716def04d6fc1p+25, -0x1.b19eea4ded2ep+28,
};

// Hankel's Q of order 1 is P(1 / x^2) / x for x >= 8. Error 2^-48.6.
static const double HANKEL_Q1[] = {
    0x1.7fffffffffff1p-2, -0x1.a3ffffff0795p-4, 0x1.1c3cfd5d65ed8p-2, -0x1.fe55487b9a5c4p+0,
    0x1.b396fb96bb12p+4, -0x1.29bafd7bb8a44p+9, 0x1.16a36a99ecb56p+14, -0x1.20ef2e372e72ep+19,
    0x1.050155fecda18p+24, -0x1.433afc4fa193bp+28, 0x1.81af69be0317cp+31,
};

// y1(x) = 2 / pi (log(x) j1(x) - 1 / x) + x P(x^2) for x <= 1.5. Error 2^-55.8.
static const double Y1_SMALL[] = {
    -0x1.91866143cbc78p-3, 0x1.bd3975c75b079p-5, -0x1.835b97893729bp-9, 0x1.2c7dbff6ae20cp-14,
    -0x1.0a7808bd576b8p-20, 0x1.32e4dc875d064p-27, -0x1.f075002820148p-35, 0x1.1f9a0f5ccfcf1p-42,
};

// i1(x) = x P(x^2) for x <= 8. Error 2^-61.3.
static const double I1_SMALL[] = {
    0x1p-1, 0x1p-4, 0x1.5555555555554p-9, 0x1.c71c71c71c773p-15, 0x1.6c16c16c1634ep-21,
    0x1.845c8a0cf498ap-28, 0x1.27e4fb7679e36p-35, 0x1.522a440f20bdcp-43, 0x1.2c9757490740fp-51,
    0x1.ab820eb81ed5dp-60, 0x1.f1743bd673442p-69, 0x1.e27fdbc4ff695p-78, 0x1.8adacd3baffe1p-87,
    0x1.1c07d3672ed38p-96, 0x1.274d6be185029p-106, 0x1.1778ef702f993p-115,
};

// i1(x) = exp(x) / sqrt(x) P(1 / x - 1 / 16) for 8 <= x <= 720. Error 2^-55.3.
static const double I1_LARGE[] = {
    0x1.8ebe783a8403p-2, -0x1.3f796198ee635p-3, -0x1.cbc54df1e5444p-5, -0x1.f89c230529941p-5,
    -0x1.ec8e113493489p-4, -0x1.76138326756adp-2, -0x1.ad8c2c9c572bp+0, -0x1.72786b1b2099cp+3,
    -0x1.91c2a366f2aefp+6, -0x1.21c6dd842ce32p+9, 0x1.d3c773b674b51p+12, 0x1.e32873d67894ap+17,
    0x1.8729f2a5cd8d9p+20, -0x1.09692ec5313bep+25, -0x1.ed0daa9fed89bp+28, 0x1.ecbd748db83f9p+31,
    0x1.5af510b6a492p+36, -0x1.c229a17e9b26cp+38, -0x1.55239bed65f7bp+43, 0x1.788294b2fa695p+45,
    0x1.a9079d3ac07b1p+49, -0x1.cb2c7fe56b6b1p+51, -0x1.f102858d5993cp+54, 0x1.16761a84e25b4p+57,
};

// j1(x) for 0 <= x <= 8. Error 2^-53.5.
static const BesselPiece J1_PIECES[] = {
    {2, {0, 0}, 0, {
        0x1p-1, -0x1.b66038a70ff9bp-91, -0x1p-4, 0x1.1e8639b08cf4ap-81, 0x1.5555555555555p-9,
        0x1.eb39ac44f5b3dp-59, -0x1.c71c71c71daa7p-15, 0x1.d7373e9166f31p-53, 0x1.6c16c164af661p-21,
        0x1.53256dbe4811fp-49, -0x1.845ca083428f7p-28, 0x1.210fcc00175eep-47, 0x1.27ce94b075b31p-35,
        0x1.597cec452e15fp-47, -0x1.626248779ffadp-43, 0x1.2eadafc23975bp-48,
        -0x1.88382f98d030ap-50, 0x1.6e54975771a3bp-51, -0x1.6bd718f385368p-53,
        0x1.e7d32db4bba0bp-56, -0x1.95332988b938cp-59, 0x1.387b4bf2c45c1p-63,
    }},
    {3, {0x1.4p+1, 0}, 0x1.fd063c84795ffp-2, {
        -0x1.fa4f38f6aeb01p-3, -0x1.46518dd78ab29p-3, 0x1.3cb0a63cd0ddp-5, 0x1.4d6f582e19503p-7,
        -0x1.cbdc9f930618p-10, -0x1.277d8e32eda0fp-12, 0x1.4067ab41c903bp-15, 0x1.2572536ac7c95p-18,
        -0x1.0739a3f80bba4p-21, -0x1.7666d0536608dp-25, 0x1.e7ceb323bff01p-29,
        0x1.224b797a6d371p-29, 0x1.39b4fc859bc71p-28, -0x1.bf84a203daec9p-27,
        -0x1.7c51d2eee32f7p-26, 0x1.03b5c6e56e20cp-24, 0x1.1c5eac82e0d23p-24,
        -0x1.782b23a18225dp-23, -0x1.e034d42feb5bp-24, 0x1.351321ab55636p-22, 0x1.5df4849c81155p-24,
        -0x1.b8018ca31aa44p-23,
    }},
    {5.5, {0x1.ea75575af6f09p+1, -0x1.60155a9d1b256p-53}, 0, {
        -0x1.9c6cf582cbf7fp-2, 0x1.ae8a39f51ad04p-5, 0x1.b589d1da13947p-5, -0x1.537544c331ef4p-8,
        -0x1.24b340995d45dp-9, 0x1.6e4c2d53940dcp-13, 0x1.83a06e386cad1p-15, -0x1.9799d566522c5p-19,
        -0x1.338263ac62657p-21, 0x1.17074fbce8ba9p-25, 0x1.456f4e069029cp-28,
        -0x1.04af9fb78d37ap-32, -0x1.ed08e5dc65f93p-36, 0x1.5573c46977cb5p-39,
        -0x1.1bba58a48dcb4p-41, -0x1.715a16d848573p-41, 0x1.c0539ed3dfdc4p-41,
        -0x1.ec1d06d4e2ea2p-44, -0x1.26488de9de605p-42, 0x1.9b8c28ad53c38p-43,
        -0x1.c62263e427b48p-45, 0x1.7e59cb4bd38adp-48,
    }},
    {8, {0x1.c0ff5f3b4725p+2, -0x1.b226d9d243827p-54}, 0, {
        0x1.33518b3874e8ap-2, -0x1.5e70dc60362bfp-6, -0x1.80c83bdeee4fep-5, 0x1.9a4b292e3e069p-9,
        0x1.13fbc7d68d40ap-9, -0x1.07358bbe03715p-13, -0x1.796a750c30104p-15, 0x1.4255b0c794c07p-19,
        0x1.3026ce4866caap-21, -0x1.d48f9356d5f01p-26, -0x1.444f4b6298ff4p-28,
        0x1.c8acdbd4d99dfp-33, 0x1.d398006ed89d3p-36, -0x1.a434065d3e638p-39, 0x1.8997fbb26d703p-41,
        0x1.eebb3d864a2b1p-40, 0x1.b6a0db9db62ebp-45, -0x1.e05820b75b01p-41, -0x1.502d3611f67a7p-42,
        0x1.3ccb0c493ce0dp-43, 0x1.d81e5ed42425fp-44, 0x1.40b7593e3ac6ap-46,
    }},
};

// y1(x) for 1.5 <= x <= 8. Error 2^-53.7.
static const BesselPiece Y1_PIECES[] = {
    {2.875, {0x1.193bed4dff243p+1, -0x1.bd1e50d219bfdp-55}, 0, {
        0x1.0aa48442f014bp-1, -0x1.e56f82217b8f2p-4, -0x1.0d2af4e932545p-5, -0x1.3a6dec37289fep-8,
        0x1.e671c7d14680dp-8, -0x1.5429dc5a70af4p-9, 0x1.17ab4ae9f0468p-10, -0x1.0b2d876d1f8e9p-11,
        0x1.eea7c2b4897fap-13, -0x1.c3faea716aae5p-14, 0x1.9d1669bc06b47p-15,
        -0x1.7955d1f9ee059p-16, 0x1.587849a7ba5e3p-17, -0x1.3a39bd91d1acp-18, 0x1.1d78cb3a81051p-19,
        -0x1.042c3c8c98e99p-20, 0x1.ed31371f3e509p-22, -0x1.c20d4e2e121bp-23, 0x1.2d75de0fa624p-24,
        -0x1.0fcde8a947274p-25, 0x1.2cebfe0bf34d9p-25, -0x1.14805af7244fp-26,
    }},
    {4.5, {0x1.dp+1, 0}, 0x1.aa1032ea71092p-2, {
        0x1.713b820e191d8p-6, -0x1.9001887e6fde3p-3, 0x1.84c343f31a44p-7, 0x1.90a1d22f95122p-7,
        -0x1.882449ee34db3p-12, -0x1.ce28369978aa4p-12, 0x1.1e41ec093dc0fp-15,
        0x1.456621ddf2d7ap-21, 0x1.59f3eff7a8e01p-20, -0x1.01a9114b52c05p-21, 0x1.ff101b6c4c96ap-24,
        -0x1.142b957862f99p-25, 0x1.3626d2368780fp-27, -0x1.593a13a2fac31p-29,
        0x1.84eadaa0bd6ebp-31, -0x1.a8064c6210994p-33, 0x1.442b38a8c204dp-35, -0x1.7518875b8fc5p-37,
        0x1.1e30b8e4c0223p-36, -0x1.bae195c07a7fap-38, -0x1.f8da083597aafp-39,
        0x1.29d5a45e53c65p-39,
    }},
    {7, {0x1.5b7fe4e87b02ep+2, 0x1.dfe7bac228e8cp-52}, 0, {
        -0x1.5c7c556f0c19ap-2, 0x1.00b9f8571ca1dp-5, 0x1.a15d92dfe3ed6p-5, -0x1.10a329e2c228ap-8,
        -0x1.1be6db992e17bp-9, 0x1.337c7e138ba3ep-13, 0x1.85b940fdad355p-15, -0x1.8061918412456p-19,
        -0x1.255e7e941262ap-21, 0x1.b62dc0273c3aep-26, 0x1.80c587e0ab3fdp-28,
        -0x1.a8bc1df0a0889p-32, 0x1.bc7aef4bbd507p-41, -0x1.b2096e9bd5f14p-39, 0x1.34a28f457948p-39,
        -0x1.c04a9a3193c1bp-40, -0x1.37729f0bc9cfdp-43, 0x1.9bb71c3f32c4dp-41,
        -0x1.a2d2df2209f75p-43, -0x1.39607a54528d1p-43, 0x1.7cef8d31d8821p-44,
        -0x1.ddcffecba105fp-47,
    }},
    {8, {0x1.ep+2, 0}, -0x1.0958fbf7ff0a3p-2, {
        0x1.3704580e577e1p-3, 0x1.dfcaab7c96498p-4, -0x1.e1e2f5de1afd8p-6, -0x1.124bbfb53fce3p-7,
        0x1.9524b4bf979bdp-10, 0x1.efafbfd52e7acp-13, -0x1.318b05a240e9ep-15,
        -0x1.eae01e9ae9b79p-19, 0x1.08e23a451beedp-21, 0x1.2f0570d0d7ee6p-25,
        -0x1.73fdf98388b2fp-28, 0x1.9f9daeef8d8d6p-29, 0x1.1fb53cd38524cp-27,
        -0x1.9307451cf0d26p-26, -0x1.59344dffe8c9cp-25, 0x1.d37fd0acdd506p-24,
        0x1.01bc8aafc8f8fp-23, -0x1.525628fc2e8d5p-22, -0x1.b2ac96c9421cp-23, 0x1.15d26844678c6p-21,
        0x1.3c698e81c5409p-23, -0x1.8b4c60980c255p-22,
    }},
};
